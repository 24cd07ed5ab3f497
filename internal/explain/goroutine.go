package explain

// The scenes of a goroutine's life.
//
// The compiler inlines casgstatus and gostartcall, so there is nothing to break on. Instead the thread is
// stepped, and a change in the g is told with the position of the instruction that made it.

import "fmt"

const newGoroutineTitle = "A new goroutine"

func (n *narrator) goid(g uint64) uint64 { return n.field(g, "g.goid") }

func (n *narrator) stackSize(g uint64) uint64 {
	return n.field(g, "g.stack.hi") - n.field(g, "g.stack.lo")
}

func (n *narrator) status(g uint64) string {
	return n.program.Status(n.field(g, "g.atomicstatus.value"))
}

// freeG returns the head of the free list of the stopped thread's P.
func (n *narrator) freeG() uint64 {
	return n.field(n.field(n.field(n.stop.Regs.R14, "g.m"), "m.p"), "p.gFree.head")
}

// watchStatus returns a function to call after each step, which tells of a change in g's status.
func (n *narrator) watchStatus(g uint64) func() {
	status, pc := n.status(g), n.pc()
	return func() {
		if now := n.status(g); now != status {
			n.say(n.callAt(pc, "runtime.casgstatus").Position, "`casgstatus` changes its status from `%s` to `%s`.", status, now)
			status = now
		}
		pc = n.pc()
	}
}

type gobuf struct{ sp, pc, ctxt, g uint64 }

func (n *narrator) gobuf(g uint64) gobuf {
	return gobuf{n.field(g, "g.sched.sp"), n.field(g, "g.sched.pc"), n.field(g, "g.sched.ctxt"), n.field(g, "g.sched.g")}
}

// watchGobuf is like watchStatus, for the setting up of g to call the func value fn.
func (n *narrator) watchGobuf(g, fn uint64) func() {
	goexit1, code, pc := n.program.Address("runtime.goexit")+1, n.word(fn), n.pc()
	var before gobuf
	told := false
	return func() {
		switch now := n.gobuf(g); {
		case now.pc == goexit1 && now.sp >= before.sp:
			before = now
		case !told && before.pc != 0 && now.pc == code && now.ctxt == fn:
			told = true
			n.add(note{
				Position: n.callAt(pc).Position,
				Text: fmt.Sprintf("The gobuf, `g.sched`, holds the registers that the goroutine will start with. `gostartcallfn` changes it as a CALL would, "+
					"so that `%s` seems to have been called from `goexit`, and will return there.", n.callAt(code).Function),
				Table: table{
					{"gobuf", "before", "after"},
					{"sp", hex(before.sp), hex(now.sp)},
					{"pc", n.describe(before.pc), n.describe(now.pc)},
					{"ctxt", n.describe(before.ctxt), n.describe(now.ctxt)},
					{"g", hex(before.g), hex(now.g)},
					{"return slot, at sp", "", n.describe(n.word(now.sp))},
				},
			})
		}
		pc = n.pc()
	}
}

// A birth is a call of newproc1 in progress.
type birth struct {
	*narrator
	fn, g    uint64
	watchers []func()
	onReturn map[uint64]func() // by return address
}

// birth steps through the call of newproc1 that is beginning, and then calls born with the new g.
func (n *narrator) birth(born func(g uint64)) {
	b := &birth{narrator: n, fn: n.stop.Regs.Rax, onReturn: map[uint64]func(){}}
	position, returnTo := n.here(), n.word(n.sp())
	n.say(position, "`newproc1` is to make a goroutine for the func value at %s, whose code is `%s`.", hex(b.fn), n.program.Started(n.word(b.fn)))
	n.step(func() bool {
		if b.look(); n.pc() != returnTo {
			return false
		}
		g := n.stop.Regs.Rax
		n.say(position, "`newproc1` returns goroutine %d, whose parent is %d.", n.goid(g), n.field(g, "g.parentGoid"))
		born(g)
		return true
	})
}

func (b *birth) look() {
	for _, watch := range b.watchers {
		watch()
	}
	if returned := b.onReturn[b.pc()]; returned != nil {
		delete(b.onReturn, b.pc())
		returned()
	}
	for function, returned := range map[string]func(position string){
		"runtime.gfget": b.afterGfget, "runtime.malg": b.afterMalg, "runtime.allgadd": b.afterAllgadd,
	} {
		if b.isAt(function) {
			position := b.here()
			b.onReturn[b.word(b.sp())] = func() { returned(position) }
		}
	}
}

func (b *birth) adopt(g uint64) {
	b.g, b.watchers = g, []func(){b.watchStatus(g), b.watchGobuf(g, b.fn)}
}

func (b *birth) afterGfget(position string) {
	if b.stop.Regs.Rax == 0 {
		b.say(position, "`gfget` finds no free g to reuse, and returns nil.")
		return
	}
	b.adopt(b.stop.Regs.Rax)
	b.say(position, "`gfget` returns the g at %s, which was goroutine %d, with a stack of %d bytes. Nothing is allocated.",
		hex(b.g), b.goid(b.g), b.stackSize(b.g))
}

func (b *birth) afterMalg(position string) {
	b.adopt(b.stop.Regs.Rax)
	b.say(position, "`malg` makes a g at %s, and takes a stack of %d bytes from `stackalloc`: %s to %s.",
		hex(b.g), b.stackSize(b.g), hex(b.field(b.g, "g.stack.lo")), hex(b.field(b.g, "g.stack.hi")))
}

func (b *birth) afterAllgadd(position string) {
	b.say(position, "`allgadd` lists it in `allgs`, where the collector and debuggers look. `allglen` is now %d.",
		b.word(b.program.Address("runtime.allglen")))
}

// goStatements waits for the program's first goroutine, the first to return, and the first reuse of a g.
func (n *narrator) goStatements() {
	n.once("runtime.startThreads", func() {
		n.chapter("A second thread")
		n.say(n.here(), "So far one thread has done everything. Now the program may need more, so `startThreads` "+
			"replaces the signal mask with handlers and starts the monitor, which will wake other threads when there is work for them.")
	})
	n.once("runtime.newproc1", func() {
		n.chapter(newGoroutineTitle)
		n.birth(n.firstRun)
	})
}

func (n *narrator) firstRun(g uint64) {
	if creator := n.callAt(n.field(g, "g.gopc") - 1); creator.Function != "" {
		n.say(creator.Position, "It was asked for by `%s`, which goes on running.", creator.Function)
	}
	n.at(n.field(g, "g.startpc"), func() bool {
		if n.stop.Regs.R14 != g {
			return false
		}
		n.resume(newGoroutineTitle)
		n.add(note{Position: n.here(), Figure: n.goroutineStack(g), Text: fmt.Sprintf(
			"Goroutine %d starts to run, on thread %d. Its status is `%s`.", n.goid(g), n.stop.Thread, n.status(g))})
		return true
	})
	n.at(n.program.Address("runtime.goexit")+1, func() bool { n.death(); return true })
}

// death steps from goexit until the g is on a free list.
func (n *narrator) death() {
	g := n.stop.Regs.R14
	n.chapter("A goroutine returns")
	n.say(n.here(), "Goroutine %d is the first to finish. `%s` returns to the address in its return slot, and PC is %s.",
		n.goid(g), n.program.Started(n.field(g, "g.startpc")), n.describe(n.pc()))
	status, pc := n.watchStatus(g), n.pc()
	n.step(func() bool {
		if status(); n.isAt("runtime.goexit0") {
			n.say(n.here(), "A goroutine cannot free the stack that it stands on, so `mcall` has moved to g0's: SP is %s. `goexit0` runs there.", hex(n.sp()))
		}
		if n.freeG() != g {
			pc = n.pc()
			return false
		}
		n.say(n.callAt(pc, "runtime.(*gList).push").Position,
			"`gfput` leaves the g at %s on the P's free list, with a stack of %d bytes, for a later go statement.", hex(g), n.stackSize(g))
		n.at(n.program.Address("runtime.newproc1"), n.reuse)
		return true
	})
}

func (n *narrator) reuse() bool {
	if n.freeG() == 0 {
		return false
	}
	n.chapter("A g is reused")
	n.birth(func(uint64) {
		n.say("", "That completes the life of a g. From here on, system calls are not listed.")
		n.syscalls.closed = true
	})
	return true
}
