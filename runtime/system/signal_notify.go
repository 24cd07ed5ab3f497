//go:build mote

// Delivery to os/signal.
//
// The handler sets a bit and wakes a note. The package's one receiving goroutine sleeps on that note
// as if in a system call, which also keeps a program that awaits a signal from counting as deadlocked.
//
// A signal that the parent blocked stays blocked on the program's threads, whose children inherit that.
// While it is wanted, the monitor's thread takes it.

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

	unblocked atomic.Uint64 // the inherited signals that the monitor takes

	// What a signal's disposition was before os/signal changed it.
	wasIgnored linux.Sigset
}

//go:noinline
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
	const fixed = offLimits | 1<<(allThreadsSignal-1) | dumpSignals&^(1<<(linux.SIGQUIT-1)|1<<(linux.SIGABRT-1)) | 1<<(linux.SIGPROF-1)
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

// takeWantedSignals makes the calling thread unblock just those inherited signals that are wanted.
func takeWantedSignals() {
	if wanted := wantedSignals.Load() & uint64(signals.inherited); wanted != delivery.unblocked.Load() {
		sigprocmask(linux.SIG_SETMASK, signals.inherited&^linux.Sigset(wanted))
		delivery.unblocked.Store(wanted)
	}
}

// syncMask returns once some thread takes sig if it is wanted, and none if it is not.
func syncMask(sig linux.Signal) {
	if !signals.inherited.Has(sig) {
		return
	}
	if systemstack(needThreads); !threads.started {
		takeWantedSignals()
	}
	for wait := backoff(0); linux.Sigset(delivery.unblocked.Load() ^ wantedSignals.Load()).Has(sig); wait.step() {
		monitor.wakeup.wake()
	}
}

//go:linkname signal_enable os/signal.signal_enable
//go:noinline
func signal_enable(number uint32) {
	sig, ok := validSignal(number)
	if !ok {
		return
	}
	handleAllSignals()
	setWanted(sig, true)
	signals.ignored &^= sig.Set()
	if changeable(sig) && !signals.handled.Has(sig) {
		if installHandler(sig) == linux.SIG_IGN {
			delivery.wasIgnored |= sig.Set()
		} else {
			delivery.wasIgnored &^= sig.Set()
		}
	}
	syncMask(sig)
}

//go:linkname signal_disable os/signal.signal_disable
func signal_disable(number uint32) {
	sig, ok := validSignal(number)
	if !ok {
		return
	}
	setWanted(sig, false)
	syncMask(sig)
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
	signals.ignored |= sig.Set()
	if changeable(sig) && sig != preemptSignal { // else the handler stays, and drops it
		setDisposition(sig, linux.SIG_IGN)
	}
	syncMask(sig)
}

//go:linkname signal_ignored os/signal.signal_ignored
func signal_ignored(number uint32) bool {
	sig, ok := validSignal(number)
	return ok && signals.ignored.Has(sig)
}
