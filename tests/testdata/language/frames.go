// The frames that a deferred call sees under each sort of run-time panic. Error reporters skip a fixed
// number of them, or look for a name, so the runtime's own count too.

package main

import (
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
)

// describeFrames names each call, and gives the line of those that are the program's.
func describeFrames(pcs []uintptr) (names []string) {
	for frames, more := runtime.CallersFrames(pcs), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "main.") {
			frame.Function += fmt.Sprint(":", frame.Line)
		}
		names = append(names, frame.Function)
	}
	return names
}

func showFrames(label string, f func()) {
	done := make(chan bool)
	go func() {
		defer func() {
			pcs := make([]uintptr, 32)
			fmt.Println(label, recover() != nil, describeFrames(pcs[:runtime.Callers(2, pcs)]))
			close(done)
		}()
		f()
	}()
	<-done
}

var discard any

var _ = cases.Add("frames-faults", func() {
	showFrames("panic", func() { panic(1) })
	showFrames("panic(nil)", func() { panic(nil) })
	showFrames("Goexit", runtime.Goexit)
	showFrames("nil", func() { discard = *hide[*int](nil) })
	showFrames("nil func", func() { hide[func()](nil)() })
	showFrames("nil interface", func() { discard = hide[error](nil).Error() })
	showFrames("nil deferred", func() {
		for range hide(1) {
			defer hide[func()](nil)()
		}
	})
	showFrames("panicwrap", func() { discard = hide[fmt.Stringer]((*stringer)(nil)).String() })
	showFrames("divide", func() { discard = 1 / hide(0) })
	showFrames("overflow", func() { discard, _ = bits.Div64(hide[uint64](1), 0, 1) })
	showFrames("shift", func() { discard = 1 << hide(-1) })
	showFrames("in a deferred call", func() { defer func() { discard = 1 / hide(0) }(); panic(1) })
	showFrames("in a call deferred in a loop", func() {
		for range hide(1) {
			defer func() { panic(1) }()
		}
	})
	showFrames("under Goexit", func() { defer func() { panic(1) }(); runtime.Goexit() })
	page := cases.Must(syscall.Mmap(-1, 0, 4096, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	showFrames("address", func() { debug.SetPanicOnFault(true); page[0] = 1 })
})

var _ = cases.Add("frames-slices", func() {
	s, big := hide(make([]int, 1)), hide(1<<62)
	showFrames("index", func() { discard = s[big] })
	showFrames("string", func() { discard = hide("")[big:] })
	showFrames("slice", func() { discard = s[:big] })
	showFrames("slice3", func() { discard = s[:1:big] })
	showFrames("array", func() { discard = [2]int(s) })
	showFrames("make len", func() { discard = make([]int, big) })
	showFrames("make cap", func() { discard = make([]int, 1, big) })
	showFrames("append", func() { huge := make([]struct{}, big); discard = append(huge, huge...) })
	showFrames("unsafe.Slice len", func() { discard = unsafe.Slice(&s[0], -big) })
	showFrames("unsafe.Slice nil", func() { discard = unsafe.Slice(hide[*int](nil), 1) })
	showFrames("unsafe.String len", func() { discard = unsafe.String(new(byte), -big) })
	showFrames("unsafe.String nil", func() { discard = unsafe.String(hide[*byte](nil), 1) })
})

var _ = cases.Add("frames-interfaces", func() {
	number, method, slice := hide[any](1), hide[fmt.Stringer](stringer{}), hide[any]([]int{})
	showFrames("empty to concrete", func() { discard = number.(string) })
	showFrames("nil to concrete", func() { discard = hide[any](nil).(string) })
	showFrames("methods to concrete", func() { discard = method.(*stringer) })
	showFrames("empty to interface", func() { discard = number.(error) })
	showFrames("methods to interface", func() { discard = method.(error) })
	showFrames("nil to interface", func() { discard = hide[any](nil).(error) })
	showFrames("nil to empty", func() { discard = hide[error](nil).(any) })
	showFrames("generic", func() { discard = assertTo[error](number) })
	showFrames("generic nil", func() { discard = assertTo[error](nil) })
	showFrames("compare", func() { discard = slice == hide(slice) })
	showFrames("compare methods", func() { discard = hide[error](errorList{}) == hide[error](errorList{}) })
	showFrames("compare nested", func() { discard = hide[any]([1]any{slice}) == hide[any]([1]any{slice}) })
	showFrames("compare nested methods", func() { discard = hide[any]([1]error{errorList{}}) == hide[any]([1]error{errorList{}}) })
})

type errorList []error

func (errorList) Error() string { return "" }

//go:noinline
func assertTo[T any](v any) T { return v.(T) }

var _ = cases.Add("frames-maps", func() {
	slice, full := hide[any]([]int{}), hide(map[any]int{1: 1})
	showFrames("nil", func() { hide[map[int]int](nil)[1] = 1 })
	showFrames("nil string", func() { hide[map[string]int](nil)[""] = 1 })
	showFrames("nil any", func() { hide[map[any]int](nil)[1] = 1 })
	showFrames("assign", func() { full[slice] = 1 })
	showFrames("read", func() { discard = full[slice] })
	showFrames("read empty", func() { discard = hide[map[any]int](nil)[slice] })
	showFrames("delete", func() { delete(full, slice) })
	showFrames("methods", func() { hide(map[error]int{})[errorList{}] = 1 })
	showFrames("in an array", func() { full[[1]any{slice}] = 1 })
	showFrames("in a struct", func() { full[struct{ a, b any }{1, [2]error{nil, errorList{}}}] = 1 })
})

var _ = cases.Add("frames-channels", func() {
	closed := make(chan int)
	close(closed)
	showFrames("make", func() { discard = make(chan int, hide(-1)) })
	showFrames("close nil", func() { close(hide[chan int](nil)) })
	showFrames("close closed", func() { close(closed) })
	showFrames("send", func() { closed <- 1 })
	showFrames("reflect send", func() { reflect.ValueOf(closed).Send(reflect.ValueOf(1)) })
	showFrames("try to send", func() {
		select {
		case closed <- 1:
		default:
		}
	})
	showFrames("select", func() {
		select {
		case closed <- 1:
		case <-make(chan int):
		}
	})
})

var _ = cases.Add("frames-range", func() {
	showFrames("continued", func() {
		for range hide(func(yield func() bool) { yield(); yield() }) {
			break
		}
	})
})

func inlinedTwice(p *int) { inlinedOnce(p) }
func inlinedOnce(p *int)  { *p = 1 }

var _ = cases.Hidden("frames-to-monitor", func() {
	cases.Do(debug.SetCrashOutput(os.Stdout, debug.CrashOptions{}))
	debug.SetTraceback("system")
	go inlinedTwice(hide[*int](nil))
	select {}
})

// A crash monitor is a second process of the same program. It reads only the addresses in the report.
var _ = cases.Add("frames-from-report", func() {
	report, _ := exec.Command(os.Args[0], "frames-to-monitor").Output()
	_, stack, _ := strings.Cut(string(report), " [running]:\n")
	stack, _, _ = strings.Cut(stack, "created by ")
	var pcs []uintptr
	var afterFault uint64 // the faulting instruction is no call, so its address is not one to step back from
	for _, match := range regexp.MustCompile(`(.*)\(.*\n\t.* pc=(.*)`).FindAllStringSubmatch(stack, -1) {
		pcs = append(pcs, uintptr(cases.Must(strconv.ParseUint(match[2], 0, 64))+afterFault))
		if afterFault = 0; match[1] == "runtime.sigpanic" {
			afterFault = 1
		}
	}
	// Whether the wrapper of a go statement shows depends on inlining.
	names := slices.DeleteFunc(describeFrames(pcs), func(name string) bool { return strings.Contains(name, "gowrap") })
	fmt.Println(names[0], names[slices.Index(names, "runtime.sigpanic"):])
})
