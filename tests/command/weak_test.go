package command

import (
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

// The runtime links some parts only for programs that can need them. A large program needs them
// all, so each program here is the least that needs one.
func TestWeakReferences(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ source, want string }{
		"float":   {`type T float32; func main() { panic(T(1.5)) }`, "panic: main.T(1.5)\n"},
		"complex": {`func main() { panic(2i) }`, "panic: (0+2i)\n"},
		"string":  {`type T int; func (T) Error(int) {}; func (T) String() string { return "text" }; func main() { panic(T(0)) }`, "panic: text\n"},
		"defer":   {`func main() { defer println("deferred"); panic(1) }`, "deferred\npanic: 1\n"},
		"recover": {`func f() { defer func() { recover() }(); panic(1) }; func main() { f(); println("resumed") }`, "resumed\n"},
		"goexit":  {`import "runtime"; func main() { runtime.Goexit() }`, "no goroutines (main called runtime.Goexit)"},
		"mutex":   {`import "sync"; func main() { var m sync.Mutex; m.Lock(); m.Lock() }`, "asleep - deadlock!\n\ngoroutine 1 [sync.Mutex.Lock]"},
		"creator": {`func main() { go func() {}(); go func() { panic(1) }(); select {} }`, "created by main.main"},
		"method":  {`type T int; func (T) m() { println("found") }; var v any = T(0); func main() { v.(interface{ m() }).m() }`, "found\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"main.go": "package main; " + c.source})
			p.mote("build")
			wantContains(t, harness.Run(p.cmd(p.path("app")), limit).Stderr, c.want)
		})
	}
}
