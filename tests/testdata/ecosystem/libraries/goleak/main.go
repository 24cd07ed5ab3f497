// goleak parses runtime.Stack, and knows by name the goroutines that the runtime and library start.
package main

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"ecosystem/internal/must"
	"go.uber.org/goleak"
)

func onChannel(c chan int) { <-c }

func main() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
	done := make(chan bool)
	runtime.SetFinalizer(new([64]byte), func(*[64]byte) { done <- true })
	runtime.AddCleanup(new([64]byte), func(bool) { done <- true }, true)
	time.AfterFunc(time.Millisecond, func() { done <- true })
	runtime.GC()
	for range 3 {
		<-done
	}
	fmt.Println("at first:", goleak.Find())

	c, listener := make(chan int), must.Get(net.Listen("tcp", "127.0.0.1:0"))
	go onChannel(c)
	fmt.Println(regexp.MustCompile(`in state .* on top of the stack`).FindAllString(goleak.Find().Error(), -1))
	go listener.Accept()
	go time.Sleep(time.Hour)
	fmt.Println("ignoring them:", goleak.Find(goleak.IgnoreTopFunction("main.onChannel"), goleak.IgnoreTopFunction("time.Sleep"),
		goleak.IgnoreTopFunction("internal/poll.runtime_pollWait")))
	close(c)
	must.Do(listener.Close())
	fmt.Println("at last:", goleak.Find(goleak.IgnoreAnyFunction("time.Sleep")))
}
