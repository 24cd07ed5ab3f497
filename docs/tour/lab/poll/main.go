// Poll reads a pipe that no one writes to, until a deadline.
package main

import (
	"os"
	"time"
)

func main() {
	r, w, err := os.Pipe()
	if err != nil {
		panic(err)
	}
	defer w.Close()
	r.SetReadDeadline(time.Now().Add(300 * time.Millisecond))
	_, err = r.Read(make([]byte, 1))
	println(err.Error())
}
