//go:build mote

// Why a goroutine is parked.

package runtime

// A waitReason has the values that delve knows.
type waitReason uint8

const (
	waitIO             waitReason = 2
	waitSemaphore      waitReason = 13
	waitSleep          waitReason = 14
	waitNilChanReceive waitReason = 15
	waitNilChanSend    waitReason = 16
	waitEmptySelect    waitReason = 17
	waitSelect         waitReason = 18
	waitChanReceive    waitReason = 19
	waitChanSend       waitReason = 20
	waitCond           waitReason = 21
	waitMutex          waitReason = 22
	waitRLock          waitReason = 23
	waitRWLock         waitReason = 24
	waitWaitGroup      waitReason = 25
	waitCoroutine      waitReason = 38
	waitBubbleRun      waitReason = 40
	waitBubbleWait     waitReason = 41

	// waitInBubble is added to a wait that only a goroutine of the same bubble can end.
	waitInBubble waitReason = 64
)

// durable reports whether a bubble's clock may advance during the wait.
//
//go:nosplit
func (r waitReason) durable() bool {
	const always uint64 = 1<<waitSleep | 1<<waitNilChanReceive | 1<<waitNilChanSend | 1<<waitEmptySelect |
		1<<waitCond | 1<<waitCoroutine | 1<<waitBubbleRun | 1<<waitBubbleWait
	return r >= waitInBubble || always>>r&1 != 0
}

// stateName is what a traceback shows in brackets.
func (gp *g) stateName() string {
	switch gp.status() {
	case _Gidle:
		return "idle"
	case _Grunnable:
		return "runnable"
	case _Grunning:
		return "running"
	case _Gsyscall:
		return "syscall"
	case _Gdead:
		return "dead"
	}
	return gp.waitreason.name()
}

//go:noinline
func (r waitReason) name() string {
	switch r &^ waitInBubble {
	case waitIO:
		return "IO wait"
	case waitSemaphore:
		return "semacquire"
	case waitSleep:
		return "sleep"
	case waitNilChanReceive:
		return "chan receive (nil chan)"
	case waitNilChanSend:
		return "chan send (nil chan)"
	case waitEmptySelect:
		return "select (no cases)"
	case waitSelect:
		return "select"
	case waitChanReceive:
		return "chan receive"
	case waitChanSend:
		return "chan send"
	case waitCond:
		return "sync.Cond.Wait"
	case waitMutex:
		return "sync.Mutex.Lock"
	case waitRLock:
		return "sync.RWMutex.RLock"
	case waitRWLock:
		return "sync.RWMutex.Lock"
	case waitWaitGroup:
		return "sync.WaitGroup.Wait"
	case waitCoroutine:
		return "coroutine"
	case waitBubbleRun:
		return "synctest.Run"
	case waitBubbleWait:
		return "synctest.Wait"
	}
	return "???"
}
