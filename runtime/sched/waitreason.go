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

// goroutineStates names each status and wait reason.
const goroutineStates = "\n\x00idle\n\x01runnable\n\x02running\n\x03syscall\n\x06dead" +
	"\n\x82IO wait\n\x8dsemacquire\n\x8esleep\n\x8fchan receive (nil chan)\n\x90chan send (nil chan)" +
	"\n\x91select (no cases)\n\x92select\n\x93chan receive\n\x94chan send\n\x95sync.Cond.Wait" +
	"\n\x96sync.Mutex.Lock\n\x97sync.RWMutex.RLock\n\x98sync.RWMutex.Lock\n\x99sync.WaitGroup.Wait" +
	"\n\xa6coroutine\n\xa8synctest.Run\n\xa9synctest.Wait\n"

func (gp *g) stateName() string {
	const reasonBit = 0x80
	key := byte(gp.status())
	if gp.status() == _Gwaiting {
		key = reasonBit | byte(gp.waitreason&^waitInBubble)
	}
	return lookupName(goroutineStates, key)
}

// lookupName searches a list in which each entry is a newline, a key and a name. Such a string takes a
// third of the room of a table of strings.
//
//go:noinline
func lookupName(list string, key byte) string {
	for list != "" {
		var entry string
		if entry, list, _ = cut(list, '\n'); len(entry) > 0 && entry[0] == key {
			return entry[1:]
		}
	}
	return "???"
}
