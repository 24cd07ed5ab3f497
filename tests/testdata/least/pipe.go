// The poller and its deadlines, with one goroutine.
package main

import (
	"os"
	"time"
)

func main() {
	r, w, _ := os.Pipe()
	r.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := r.Read(make([]byte, 1))
	println(err.Error(), w.Close() == nil)
}
