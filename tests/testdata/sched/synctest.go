// Bubbles. Package synctest wants a running test, so each case is one.

package main

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func runAsTest(test func(*testing.T)) {
	matchAll := func(_, _ string) (bool, error) { return true, nil }
	testing.Main(matchAll, []testing.InternalTest{{Name: "Test", F: test}}, nil, nil)
}

var _ = cases.Add("synctest-clock", func() {
	runAsTest(func(t *testing.T) {
		for range 2 {
			synctest.Test(t, useBubble)
		}
		fmt.Println("outside:", time.Now().Year() > 2000)
	})
})

// useBubble blocks in each way that lets the clock move on.
func useBubble(*testing.T) {
	start := time.Now()
	fmt.Println(start.UTC())
	report := func(what string) { fmt.Println(what, time.Since(start)) }

	var group sync.WaitGroup
	cond, closed := sync.NewCond(new(sync.Mutex)), make(chan int)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Hour)
	defer cancel()
	group.Go(func() { time.Sleep(time.Hour); report("slept") })
	group.Go(func() { cond.L.Lock(); cond.Wait(); report("signalled") })
	group.Go(func() { <-ctx.Done(); report("expired") })
	group.Go(func() {
		select {
		case <-closed:
			report("closed")
		case <-time.After(5 * time.Hour):
		}
	})
	time.AfterFunc(2*time.Hour, cond.Signal)
	time.AfterFunc(4*time.Hour, func() { close(closed) })
	synctest.Wait()
	report("all blocked")
	group.Wait()
	report("all done")
}

var _ = cases.Add("synctest-misuse", func() {
	runAsTest(func(t *testing.T) {
		inBubble := func(f func()) func() { return func() { synctest.Test(t, func(*testing.T) { f() }) } }
		cases.Try("outside", synctest.Wait)
		inBubble(func() { cases.Try("nested", inBubble(func() {})) })()
		cases.Try("left behind", inBubble(func() { go func() { select {} }() }))
		cases.Try("stuck", inBubble(func() { <-make(chan int) }))
		cases.Try("outside again", synctest.Wait)
	})
})
