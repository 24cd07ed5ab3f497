package explain

// The scenes of the first panic.
//
// Deferred calls may move the stack. So, like the runtime, these name a frame by its depth: the distance from the stack's top.

import (
	"fmt"
	"slices"
	"strings"
)

const (
	panicTitle         = "A panic"
	shownDeferredCalls = 8
)

// A panicWalk is a call of gopanic in progress.
type panicWalk struct {
	*narrator
	g, id  uint64
	hi     uint64  // the stack's top when it began
	depth  uint64  // of gopanic's caller, which tells this panic from a later one
	frames []frame // as they were then

	deferred  []cell // the first calls that it made
	calls     int
	recoverAt string
	over      bool
}

func (n *narrator) firstPanic() {
	n.once("runtime.gopanic", func() {
		g := n.stop.Regs.R14
		p := &panicWalk{narrator: n, g: g, id: n.goid(g), hi: n.field(g, "g.stack.hi"), frames: n.frames()}
		p.depth = p.hi - (n.sp() + wordSize)
		p.begin()
		p.whileActive("runtime.(*deferCursor).next", p.nextDeferred)
		p.whileActive("runtime.gorecover", p.recover)
		p.whileActive("runtime.recovery", p.recovery)
		p.whileActive("runtime.fatalpanic", func() {
			p.end(0, "No deferred call is left, and none has recovered. `fatalpanic` prints the value and the stack, which is still whole.")
		})
	})
}

// whileActive calls fn whenever the panicking goroutine enters a function, on its own stack or on g0.
func (p *panicWalk) whileActive(function string, fn func()) {
	p.at(p.program.Address(function), func() bool {
		if !p.over && p.field(p.field(p.stop.Regs.R14, "g.m"), "m.curg") == p.g && p.goid(p.g) == p.id {
			fn()
		}
		return p.over
	})
}

func (p *panicWalk) record() uint64 { return p.field(p.g, "g._panic") }

// isLatest reports whether no deferred call is in a panic of its own.
func (p *panicWalk) isLatest() bool { return p.field(p.record(), "_panic.depth") == p.depth }

func (p *panicWalk) begin() {
	p.chapter(panicTitle)
	culprit, cause := p.client(p.frames), "panics"
	if slices.ContainsFunc(p.frames, func(f frame) bool { return p.owner(f).Function == "runtime.sigpanic" }) {
		cause = "faults. The signal handler makes it seem to have called `sigpanic`, which panics"
	}
	if typ, _ := p.program.SymbolAt(p.stop.Regs.Rax); strings.HasPrefix(typ, "type:") {
		cause += " with a value of type `" + strings.TrimPrefix(typ, "type:") + "`"
	}
	p.say(culprit.Position, "Goroutine %d, in `%s`, %s.", p.id, culprit.Function, cause)
	p.say(p.here(), "`gopanic` removes no frame. It walks up the stack in search of deferred calls, and makes each on top of all that is there.")
}

func (p *panicWalk) nextDeferred() {
	// If the stack has to grow, the function is entered twice.
	if !p.isLatest() || p.callAt(p.word(p.sp())).Function != "runtime.gopanic" {
		return
	}
	call := p.calls + 1
	p.afterReturn(func() {
		fn, found := p.stop.Regs.Rax, uint8(p.stop.Regs.Rbx) != 0
		if !found || p.calls >= call {
			return
		}
		if p.calls = call; call > shownDeferredCalls {
			return
		}
		f, code, name := p.cursorFrame(), p.word(fn), "nil"
		if fn != 0 {
			name = p.program.Started(code)
		}
		p.deferred = append(p.deferred, cell{Label: fmt.Sprint(call), Value: name, Target: f.sp})
		p.resume(panicTitle)
		p.say(p.callAt(code).Position, "It finds that `%s` has deferred `%s`, and calls that.", p.owner(f).Function, name)
	})
}

// cursorFrame is the frame that the latest panic has got to.
func (p *panicWalk) cursorFrame() frame {
	return frame{pc: p.field(p.record(), "_panic.cursor.pc") - 1, sp: p.hi - p.field(p.record(), "_panic.cursor.depth")}
}

func (p *panicWalk) recover() {
	if p.isLatest() && p.field(p.record(), "_panic.recovered") == 0 {
		p.recoverAt = p.callAt(p.word(p.sp()) - 1).Position
	}
}

func (p *panicWalk) recovery() {
	f := p.cursorFrame()
	if p.hi-f.sp > p.depth {
		return // a deferred call has recovered from a panic of its own
	}
	p.resume(panicTitle)
	if p.isLatest() {
		p.say(p.recoverAt, "That call uses `recover`, which only marks the panic as recovered. The call runs to its end.")
	} else {
		p.say("", "That call panics too. The second panic takes over the walk, and is recovered.")
	}
	p.end(f.sp, fmt.Sprintf("`recovery` drops the frames below that of `%s`, which makes any deferred calls that it has left, and returns as usual.", p.owner(f).Function))
}

// end draws the walk. resumed is the sp of the frame that goes on, or 0.
func (p *panicWalk) end(resumed uint64, text string) {
	p.over = true
	hasDeferred := func(f frame) bool {
		return f.sp == resumed || slices.ContainsFunc(p.deferred, func(c cell) bool { return c.Target == f.sp })
	}
	stack := box{Title: "The stack when the panic began", Cells: drawFrames(p.frames, hasDeferred, func(f frame) []cell {
		c := cell{Addr: f.sp, Label: p.owner(f).Function}
		if f.sp == resumed {
			c.Value = "resumes"
		} else if f.sp < resumed {
			c.Value = "dropped"
		}
		return []cell{c}
	})}
	drawn, calls := figure{{stack}}, p.deferred
	if more := p.calls - len(calls); more > 0 {
		calls = append(calls, cell{Value: fmt.Sprintf("… %d more", more)})
	}
	if calls != nil {
		drawn = append(drawn, []box{{Title: "The deferred calls, in order", Cells: calls}})
	}
	p.resume(panicTitle)
	p.add(note{Position: p.here(), Text: text, Figure: drawn})
}
