// Without cgo, package plugin is a stub whose calls return errors.
package main

import "plugin"

func main() {
	loaded, err := plugin.Open("missing.so")
	println(loaded == nil, err.Error())
	symbol, err := new(plugin.Plugin).Lookup("Name")
	println(symbol == nil, err.Error())
}
