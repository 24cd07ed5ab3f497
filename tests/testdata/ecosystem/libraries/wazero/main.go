// wazero runs machine code that it has made, on stacks of its own, where signals and collections meet unknown frames.
package main

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"ecosystem/internal/must"
	"github.com/tetratelabs/wazero"
)

const guest = "\x00asm\x01\x00\x00\x00" +
	"\x01\x06\x01\x60\x01\x7e\x01\x7e" + // one type: func(int64) int64
	"\x02\x0c\x01\x03env\x04host\x00\x00" + // function 0 is imported
	"\x03\x05\x04\x00\x00\x00\x00" +
	"\x07\x1d\x04\x03fib\x00\x01\x04call\x00\x02\x04spin\x00\x03\x05share\x00\x04" +
	"\x0a\x37\x04" +
	// fib: if n < 2 { return n }; return fib(n-1) + fib(n-2)
	"\x1c\x00\x20\x00\x42\x02\x53\x04\x7e\x20\x00\x05\x20\x00\x42\x01\x7d\x10\x01\x20\x00\x42\x02\x7d\x10\x01\x7c\x0b\x0b" +
	"\x06\x00\x20\x00\x10\x00\x0b" + // call: return host(n)
	"\x09\x00\x03\x40\x0c\x00\x0b\x42\x00\x0b" + // spin: for {}
	"\x07\x00\x42\x3c\x20\x00\x7f\x0b" // share: return 60 / n

func main() {
	ctx := context.Background()
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithCloseOnContextDone(true))
	must.Get(engine.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(func(n int64) int64 {
		runtime.GC()
		return n + 1
	}).Export("host").Instantiate(ctx))
	module := must.Get(engine.Instantiate(ctx, []byte(guest)))

	var wg sync.WaitGroup
	results := make([]uint64, 8)
	for i := range results {
		wg.Go(func() {
			for range 4 {
				fib := must.Get(module.ExportedFunction("fib").Call(ctx, uint64(28+i)))
				results[i] += must.Get(module.ExportedFunction("call").Call(ctx, fib...))[0]
			}
		})
	}
	wg.Wait()
	fmt.Println(results)
	fmt.Println(module.ExportedFunction("share").Call(ctx, 0))

	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	fmt.Println(module.ExportedFunction("spin").Call(ctx, 0))
}
