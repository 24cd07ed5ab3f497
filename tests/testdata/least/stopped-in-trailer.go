// A goroutine that only makes calls stops at a stack check, and its profile has to start with its own function.
package main

import (
	"runtime"
	"strings"
)

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

func main() {
	started := make(chan bool)
	go func() {
		for close(started); ; {
			descend(10)
		}
	}()
	<-started
	var records [8]runtime.StackRecord
	strangers := 0
	for range 10 {
		n, _ := runtime.GoroutineProfile(records[:])
		for _, record := range records[:n] {
			frame, _ := runtime.CallersFrames(record.Stack()).Next()
			if name := frame.Function; !strings.HasPrefix(name, "main.") && !strings.HasPrefix(name, "runtime.") {
				strangers++
			}
		}
	}
	println(strangers)
}
