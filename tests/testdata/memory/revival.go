// Many finalizers coming due in a collection that several threads mark.

package main

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("many-revived-after-parallel-marking", func() {
	type link struct{ next *link }
	var ballast *link // a list, so that all markers but one go hungry
	for range 200_000 {
		ballast = &link{ballast}
	}
	for range 5 {
		var finalized sync.WaitGroup
		doomed := make([]*link, 2000)
		for i := range doomed {
			doomed[i] = &link{ballast}
			finalized.Add(1)
			runtime.SetFinalizer(doomed[i], func(*link) { finalized.Done() })
		}
		clear(doomed)
		done := make(chan struct{})
		go func() { finalized.Wait(); close(done) }()
		for waiting := true; waiting; {
			runtime.GC()
			select {
			case <-done:
				waiting = false
			default:
			}
		}
	}
	runtime.KeepAlive(ballast)
	fmt.Println("ok")
})
