// Fault follows a nil pointer, and looks at the stack from the deferred call that recovers.
package main

import "runtime"

func main() {
	attempt()
	println("main goes on")
}

func attempt() {
	defer func() {
		var text [2048]byte
		print(string(text[:runtime.Stack(text[:], false)]))
		println("recovered:", recover().(error).Error())
	}()
	println(load(nil))
}

//go:noinline
func load(p *int) int { return *p }
