package explain

// The scenes of the first send or receive that has to wait, and of its end.

import "fmt"

// A channelWait is a goroutine in one of a channel's queues.
type channelWait struct {
	*narrator
	g, channel uint64
	queue      string // "recvq" or "sendq"
}

func (n *narrator) firstChannelWait() {
	n.once("runtime.(*hchan).wait", func() {
		w := &channelWait{n, n.stop.Regs.R14, n.stop.Regs.Rax, "recvq"}
		if n.stop.Regs.Rbx == n.fieldAddress(w.channel, "hchan.sendq") {
			w.queue = "sendq"
		}
		// It holds the channel's lock until after its status has changed, so no one can wake it unseen.
		position, caller := n.here(), n.client(n.frames())
		n.step(func() bool {
			if n.status(w.g) != "_Gwaiting" {
				return false
			}
			n.chapter("A goroutine parks on a channel")
			n.say(caller.Position, "Goroutine %d, in `%s`, %s", n.goid(w.g), caller.Function, w.obstacle())
			w.parked(position)
			return true
		})
	})
}

func (w *channelWait) sudog() uint64 { return w.fieldAddress(w.g, "g.sudog") }

func (w *channelWait) obstacle() string {
	room := w.field(w.channel, "hchan.dataqsiz")
	switch {
	case w.queue == "recvq" && room == 0:
		return "wants to receive. The channel has no buffer, and no sender is waiting."
	case w.queue == "recvq":
		return "wants to receive. The channel's buffer is empty."
	case room == 0:
		return "wants to send. The channel has no buffer, and no receiver is waiting."
	}
	return fmt.Sprintf("wants to send. The channel's buffer is full, with %s.", count(room, "element"))
}

func (w *channelWait) parked(position string) {
	w.add(note{
		Position: position,
		Text: fmt.Sprintf("It puts its `sudog`, the record of a waiter, at the end of `%s`, with the address of its variable. Its status is now `%s`, "+
			"for the reason \"%s\". It unlocks the channel, and its thread goes on to other work.",
			w.queue, w.status(w.g), w.program.WaitReason(w.field(w.g, "g.waitreason"))),
		Figure: figure{
			{w.structure("hchan", "hchan", w.channel, "#dataqsiz", "#qcount", "#elemsize", "*"+w.queue+".last")},
			{w.structure("sudog", "sudog", w.sudog(), "*g", "*elem", "next")},
			{w.structure("g", "g", w.g, "#goid", "atomicstatus.value"), w.variable()},
		},
	})
	w.at(w.program.Address("runtime.ready"), func() bool {
		if w.stop.Regs.Rax != w.g {
			return false
		}
		w.woken()
		return true
	})
}

// variable draws what the goroutine sends, or where it receives.
func (w *channelWait) variable() box {
	addr := w.field(w.sudog(), "sudog.elem")
	if addr == 0 {
		return box{Title: "It discards the value"}
	}
	return box{Title: "Variable at " + hex(addr), Addr: addr, Cells: []cell{{Label: "holds", Value: w.value()}}}
}

// value shows the variable's first word, as its type is not known here.
func (w *channelWait) value() string {
	size := w.field(w.channel, "hchan.elemsize")
	switch first := w.number(w.field(w.sudog(), "sudog.elem"), int(min(size, wordSize))); {
	case size == 0:
		return "no bytes"
	case size > wordSize:
		return hex(first) + " …"
	case first >= smallestAddress:
		return hex(first)
	default:
		return fmt.Sprint(first)
	}
}

func (w *channelWait) woken() {
	const title = "The goroutine is woken"
	w.chapter(title)
	waker := w.client(w.frames())
	who := fmt.Sprintf("Goroutine %d, in `%s`,", w.goid(w.stop.Regs.R14), waker.Function)
	if w.goid(w.stop.Regs.R14) == 0 { // g0, where the scheduler runs timers
		who = fmt.Sprintf("A timer, on thread %d,", w.stop.Thread)
	}
	switch completed, elem := w.field(w.sudog(), "sudog.success") != 0, w.field(w.sudog(), "sudog.elem"); {
	case !completed:
		w.say(waker.Position, "%s closes the channel, and wakes goroutine %d without a value.", who, w.goid(w.g))
	case w.queue == "sendq":
		w.say(waker.Position, "%s receives, and finds goroutine %d in `sendq`. It has copied the value, %s, out of the sender's variable.", who, w.goid(w.g), w.value())
	case elem == 0:
		w.say(waker.Position, "%s sends, and finds goroutine %d in `recvq`, which wants no copy of the value.", who, w.goid(w.g))
	default:
		w.say(waker.Position, "%s sends, and finds goroutine %d in `recvq`. It has copied the value straight into the receiver's variable at %s, which now holds %s.",
			who, w.goid(w.g), hex(elem), w.value())
	}
	position, before := w.here(), w.status(w.g)
	w.step(func() bool {
		if w.status(w.g) == before {
			return false
		}
		w.resume(title)
		w.say(position, "`ready` changes its status from `%s` to `%s`, and puts it first in line on the waker's P.", before, w.status(w.g))
		return true
	})
}
