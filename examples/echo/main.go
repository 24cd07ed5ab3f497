// Echo prints its arguments. It imports only os.
package main

import "os"

func main() {
	var line []byte
	for i, arg := range os.Args {
		if i > 1 {
			line = append(line, ' ')
		}
		if i > 0 {
			line = append(line, arg...)
		}
	}
	if _, err := os.Stdout.Write(append(line, '\n')); err != nil {
		println("echo:", err.Error())
		os.Exit(1)
	}
}
