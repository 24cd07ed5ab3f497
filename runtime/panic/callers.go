//go:build mote

// Call stacks and function names, for programs.
//
// Callers gives one address for each call in the source, inlined or not: that of an instruction in the
// call, plus one. So whoever reads it subtracts one, as from a return address.

package runtime

import (
	"internal/runtime/atomic"

	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

// Callers fills pcs with the calls on the caller's stack, and returns how many it wrote.
// It first skips the given number: 0 is Callers itself, and 1 its caller.
//
//go:noinline
func Callers(skip int, pcs []uintptr) (n int) {
	gp := getg()
	systemstack(func() {
		var f frame
		f.startAtTop(gp)
		n = f.callers(skip, pcs)
	})
	return n
}

func (f *frame) callers(skip int, pcs []uintptr) (n int) {
	if len(pcs) == 0 {
		return 0
	}
	f.eachVisibleCall(func(pc uintptr, _ table.Kind) bool {
		if skip--; skip < 0 {
			pcs[n] = pc + 1
			n++
		}
		return n < len(pcs)
	})
	return n
}

// Caller returns the position of a call on the caller's stack: with skip 0, the call of Caller.
//
//go:noinline
func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	var pcs [1]uintptr
	if Callers(max(skip+2, skip), pcs[:]) == 0 { // the sum may overflow
		return 0, "", 0, false
	}
	frame := frameAt(pcs[0] - 1)
	return frame.PC, frame.File, frame.Line, true
}

// A Frame is one call.
type Frame struct {
	PC       uintptr // an address in the call
	Func     *Func   // nil if the call is inlined
	Function string  // with its package's path
	File     string
	Line     int
	Entry    uintptr // of the function whose code holds PC
}

// A decodedFrame is a Frame and, if that is inlined, the address that Callers gives for its caller.
type decodedFrame struct {
	Frame
	caller uintptr
}

// decodedFrames spares loggers, which ask about the same few addresses, from unpacking names each time.
var decodedFrames [1024]atomic.Pointer[decodedFrame]

// frameAt describes the innermost call at pc, or returns nil.
func frameAt(pc uintptr) *decodedFrame {
	slot := &decodedFrames[(pc^pc>>10)%uintptr(len(decodedFrames))]
	if frame := slot.Load(); frame != nil && frame.PC == pc {
		return frame
	}
	fn := table.Find(pc)
	if !fn.Valid() {
		return nil
	}
	source := fn.SiteAt(pc)
	file, line := source.Position()
	frame := &decodedFrame{Frame: Frame{PC: pc, Function: textString(source.Name()), File: textString(file), Line: line, Entry: fn.Entry()}}
	if !source.Inlined() {
		frame.Func = linux.At[Func](fn.Entry())
	}
	for frame.caller == 0 && source.Inlined() {
		if source = source.Parent(); !source.Kind().IsWrapper() {
			frame.caller = source.PC() + 1
		}
	}
	slot.Store(frame)
	return frame
}

func textString(text table.Text) string {
	start, n := textSpace(text.Len()), 0
	text.Each(func(piece string) {
		copyString(add(start, uintptr(n)), piece)
		n += len(piece)
	})
	return stringAt(start, n)
}

// funcNameAt names the function whose code holds pc.
func funcNameAt(pc uintptr) string { return textString(table.Find(pc).Name()) }

// Frames iterates over the result of Callers.
type Frames struct {
	pcs     []uintptr
	omitted uintptr // a call that comes before pcs
}

// CallersFrames describes the addresses that Callers returned. Do not change them while using it.
func CallersFrames(callers []uintptr) *Frames { return &Frames{pcs: callers} }

// Next returns the next call, and whether another follows.
//
// The addresses may also be bare return addresses, such as those in a crash report. Those have none for the
// callers of inlined functions, so Next supplies them, but not past the end of the list.
func (frames *Frames) Next() (frame Frame, more bool) {
	pc := frames.omitted
	if pc == 0 {
		if !frames.skipUnknown() {
			return Frame{}, false
		}
		pc, frames.pcs = frames.pcs[0], frames.pcs[1:]
	}
	next := frameBefore(pc)
	if frames.omitted = 0; len(frames.pcs) > 0 && frames.pcs[0] != next.caller {
		frames.omitted = next.caller
	}
	return next.Frame, frames.omitted != 0 || frames.skipUnknown()
}

func (frames *Frames) skipUnknown() bool {
	for len(frames.pcs) > 0 && frameBefore(frames.pcs[0]) == nil {
		frames.pcs = frames.pcs[1:]
	}
	return len(frames.pcs) > 0
}

// frameBefore describes the call that returns to pc or, if pc is a function's entry, that function.
func frameBefore(pc uintptr) *decodedFrame {
	frame := frameAt(pc)
	if frame == nil || frame.Entry == pc {
		return frame
	}
	return frameAt(pc - 1)
}

// A Func is a function. A pointer to one is really an address in the code: the entry or, for an inlined
// function, an instruction of it.
type Func struct{ _ struct{} }

// FuncForPC returns the innermost function at pc, or nil.
func FuncForPC(pc uintptr) *Func {
	frame := frameAt(pc)
	if frame == nil {
		return nil
	}
	if frame.Func != nil {
		return frame.Func
	}
	return linux.At[Func](pc)
}

// Name returns the function's name, with its package's path.
func (f *Func) Name() string {
	if f == nil {
		return ""
	}
	frame := frameAt(addressOf(f))
	if frame.Func == nil && frame.PC == frame.Entry { // the function opens with inlined code
		return funcNameAt(frame.Entry)
	}
	return frame.Function
}

// Entry returns the address of the function or, if it is inlined, of the one that holds it.
func (f *Func) Entry() uintptr { return table.Find(addressOf(f)).Entry() }

// FileLine returns the source position of pc, which should be in f.
func (f *Func) FileLine(pc uintptr) (file string, line int) {
	if frame := frameAt(pc); frame != nil {
		return frame.File, frame.Line
	}
	return "?", 0
}
