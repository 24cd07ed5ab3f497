//go:build mote

// Delivery to os/signal.
//
// The handler sets a bit and wakes a note. The package's one receiving goroutine sleeps on that note
// as if in a system call, which also keeps a program that awaits a signal from counting as deadlocked.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

var wantedSignals atomic.Uint64

var delivery struct {
	pending atomic.Uint64
	arrived note
	senders atomic.Int32 // handlers that are between reading wantedSignals and setting a bit
	busy    atomic.Bool  // the receiver has taken a signal and not come back for the next

	// What a signal's disposition was before os/signal changed it.
	wasIgnored linux.Sigset
}

func notifySignal(sig linux.Signal) bool {
	delivery.senders.Add(1)
	wanted := linux.Sigset(wantedSignals.Load()).Has(sig)
	if wanted {
		atomic.Or64((*uint64)(unsafe.Pointer(&delivery.pending)), uint64(sig.Set()))
		delivery.arrived.wake()
	}
	delivery.senders.Add(-1)
	return wanted
}

//go:linkname signal_recv os/signal.signal_recv
func signal_recv() uint32 {
	for {
		if pending := delivery.pending.Load(); pending != 0 {
			sig := linux.Signal(sys.TrailingZeros64(pending) + 1)
			delivery.busy.Store(true)
			atomic.And64((*uint64)(unsafe.Pointer(&delivery.pending)), ^uint64(sig.Set()))
			return uint32(sig)
		}
		delivery.busy.Store(false)
		entersyscall()
		delivery.arrived.sleep(forever)
		exitsyscall()
	}
}

//go:linkname signalWaitUntilIdle os/signal.signalWaitUntilIdle
func signalWaitUntilIdle() {
	for delivery.senders.Load() != 0 || delivery.pending.Load() != 0 || delivery.busy.Load() {
		Gosched()
	}
}

// changeable reports whether os/signal may change how a signal is handled. The runtime needs the others.
func changeable(sig linux.Signal) bool {
	const fixed = offLimits | dumpSignals&^(1<<(linux.SIGQUIT-1)|1<<(linux.SIGABRT-1)) | 1<<(linux.SIGPROF-1)
	return !fixed.Has(sig)
}

func validSignal(number uint32) (linux.Signal, bool) {
	return linux.Signal(number), number >= 1 && linux.Signal(number) <= linux.LastSignal
}

func setWanted(sig linux.Signal, wanted bool) {
	set := linux.Sigset(wantedSignals.Load()) &^ sig.Set()
	if wanted {
		set |= sig.Set()
	}
	wantedSignals.Store(uint64(set))
}

//go:linkname signal_enable os/signal.signal_enable
func signal_enable(number uint32) {
	sig, ok := validSignal(number)
	if !ok {
		return
	}
	handleAllSignals()
	signals.notify = notifySignal
	setWanted(sig, true)
	signals.ignored &^= sig.Set()
	if changeable(sig) && !signals.handled.Has(sig) {
		if installHandler(sig) == linux.SIG_IGN {
			delivery.wasIgnored |= sig.Set()
		} else {
			delivery.wasIgnored &^= sig.Set()
		}
		linux.Mask(linux.SIG_UNBLOCK, sig.Set())
	}
}

//go:linkname signal_disable os/signal.signal_disable
func signal_disable(number uint32) {
	sig, ok := validSignal(number)
	if !ok {
		return
	}
	setWanted(sig, false)
	if delivery.wasIgnored.Has(sig) && (ignorableSignals | jobSignals).Has(sig) {
		setDisposition(sig, linux.SIG_IGN)
	} else if jobSignals.Has(sig) && signals.handled.Has(sig) {
		setDisposition(sig, linux.SIG_DFL)
	}
}

//go:linkname signal_ignore os/signal.signal_ignore
func signal_ignore(number uint32) {
	sig, ok := validSignal(number)
	if !ok {
		return
	}
	handleAllSignals()
	setWanted(sig, false)
	if changeable(sig) && sig != preemptSignal {
		setDisposition(sig, linux.SIG_IGN)
	} else {
		signals.ignored |= sig.Set() // the handler stays, and drops it
	}
}

//go:linkname signal_ignored os/signal.signal_ignored
func signal_ignored(number uint32) bool {
	sig, ok := validSignal(number)
	return ok && signals.ignored.Has(sig)
}
