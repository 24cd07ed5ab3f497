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

const statusNames = string(rune(_Gidle)) + "idle\n" +
	string(rune(_Grunnable)) + "runnable\n" +
	string(rune(_Grunning)) + "running\n" +
	string(rune(_Gsyscall)) + "syscall\n" +
	string(rune(_Gdead)) + "dead\n"

const waitNames = string(rune(waitIO)) + "IO wait\n" +
	string(rune(waitSemaphore)) + "semacquire\n" +
	string(rune(waitSleep)) + "sleep\n" +
	string(rune(waitNilChanReceive)) + "chan receive (nil chan)\n" +
	string(rune(waitNilChanSend)) + "chan send (nil chan)\n" +
	string(rune(waitEmptySelect)) + "select (no cases)\n" +
	string(rune(waitSelect)) + "select\n" +
	string(rune(waitChanReceive)) + "chan receive\n" +
	string(rune(waitChanSend)) + "chan send\n" +
	string(rune(waitCond)) + "sync.Cond.Wait\n" +
	string(rune(waitMutex)) + "sync.Mutex.Lock\n" +
	string(rune(waitRLock)) + "sync.RWMutex.RLock\n" +
	string(rune(waitRWLock)) + "sync.RWMutex.Lock\n" +
	string(rune(waitWaitGroup)) + "sync.WaitGroup.Wait\n" +
	string(rune(waitCoroutine)) + "coroutine\n" +
	string(rune(waitBubbleRun)) + "synctest.Run\n" +
	string(rune(waitBubbleWait)) + "synctest.Wait\n"

// stateName is what a traceback shows in brackets.
func (gp *g) stateName() string {
	if gp.status() == _Gwaiting {
		return gp.waitreason.name()
	}
	return lookupName(statusNames, byte(gp.status()))
}

//go:noinline
func (r waitReason) name() string { return lookupName(waitNames, byte(r&^waitInBubble)) }

// lookupName searches a list in which each entry is a key, a name and a newline. A key is below 128 and
// is not the newline. Such a string takes a third of the room of a table of strings.
//
//go:noinline
func lookupName(list string, key byte) string {
	for list != "" {
		var entry string
		entry, list, _ = cut(list, '\n')
		if len(entry) > 0 && entry[0] == key {
			return entry[1:]
		}
	}
	return "???"
}
