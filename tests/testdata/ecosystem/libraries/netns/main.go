// vishvananda/netns moves a locked thread into a network namespace and back. No other goroutine may ever find itself there.
package main

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"ecosystem/internal/must"
	"github.com/vishvananda/netns"
)

func loopbackIsUp() bool { return must.Get(net.InterfaceByName("lo")).Flags&net.FlagUp != 0 }

func main() {
	runtime.LockOSThread()
	home := must.Get(netns.Get())
	away := must.Get(netns.New())
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	must.Do(exec.CommandContext(ctx, "true").Run())
	fmt.Println("away:", away.Equal(home), loopbackIsUp())
	must.Do(netns.Set(home))
	runtime.UnlockOSThread()

	var wg sync.WaitGroup
	var strays atomic.Int32
	for i := range 64 {
		wg.Go(func() {
			runtime.LockOSThread() // for good, so each needs a new thread
			time.Sleep(time.Millisecond)
			if !must.Get(netns.Get()).Equal(home) {
				strays.Add(1)
			}
			if i%2 == 0 {
				must.Do(netns.Set(away))
			}
		})
	}
	wg.Wait()
	fmt.Println("home:", loopbackIsUp(), "strays:", strays.Load())
}
