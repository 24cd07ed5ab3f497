//go:build mote

// GOMAXPROCS: how many Ps there are.
//
// The default takes a dozen system calls to find, so it is looked up only when a second P would be of use, the
// program asks, or it is about to change what would be found (see intercept.go). From then on the monitor keeps it up to date.
//
// Ps are never freed. One whose id is past the limit is retired: it is shelved when its M next enters the scheduler.

package runtime

import (
	"internal/runtime/atomic"
	"internal/runtime/sys"
	"unsafe"

	"github.com/mote/mote/runtime/sched/cgroup"
	"github.com/mote/mote/runtime/system/linux"
)

var procs struct {
	lock    mutex
	setting int          // GOMAXPROCS, or 0 if not yet looked up
	limit   atomic.Int32 // how many Ps may run, or 0 for the first alone
	chosen  bool         // by the program or its environment
	cpus    int          // at boot

	quota       cgroup.Quota
	quotaOpened bool

	// Guarded by sched.lock.
	shelf   *p
	shelved atomic.Int32 // may be read without it
}

func (pp *p) retired() bool { return pp.id >= max(1, int(procs.limit.Load())) }

// retire shelves a P, and moves its goroutines to the global queue. sched.lock is held.
func (pp *p) retire() {
	for gp := pp.take(); gp != nil; gp = pp.take() {
		sched.runq.push(gp)
	}
	pp.link, procs.shelf = procs.shelf, pp
	procs.shelved.Add(1)
}

// newP is called with sched.lock held.
func newP() *p {
	pp := persistentNew[p]()
	pp.id = int(sched.pCount.Load())
	if pp.id == 1 {
		roomy := persistentNew[[maxProcs]*p]()
		roomy[0] = &p0
		allp = unsafe.Pointer(roomy)
	}
	if countsObjects {
		startCounting(pp)
	}
	(*[maxProcs]*p)(allp)[pp.id] = pp
	sched.pCount.Add(1)
	return pp
}

// needProcs makes sure that the Ps exist.
func needProcs() {
	if procs.limit.Load() == 0 {
		procs.lock.lock()
		setProcs(procsSetting())
		procs.lock.unlock()
		lookAroundWhilePossible()
	}
}

// procsSetting is called with procs.lock held.
func procsSetting() int {
	if procs.setting == 0 {
		if n, ok := parseCount(gogetenv("GOMAXPROCS")); ok && n > 0 && n < 1<<31 {
			procs.setting, procs.chosen = int(n), true
		} else {
			procs.setting = defaultProcs()
		}
	}
	return procs.setting
}

// currentProcs is GOMAXPROCS(0) for the runtime, which may ask while it is pinned.
//
//go:noinline
func currentProcs() int {
	procs.lock.lock()
	n := procsSetting()
	procs.lock.unlock()
	return n
}

// procsCheckPeriod is how often the monitor looks whether the default has changed, as when a container is resized.
const procsCheckPeriod = 1000 * millisecond

func followDefaultProcs() {
	procs.lock.lock()
	if procs.setting != 0 && !procs.chosen && godebug("updatemaxprocs") != "0" {
		if n := defaultProcs(); n != procs.setting {
			changeSetting(n)
			setProcs(n)
		}
	}
	procs.lock.unlock()
}

// changeSetting is called with procs.lock held.
func changeSetting(n int) {
	if hasMetrics {
		accountCPU(false)
	}
	procs.setting = n
}

// setProcs makes n Ps available and shelves the rest. procs.lock is held.
func setProcs(n int) {
	sched.lock.lock()
	procs.limit.Store(int32(min(n, maxProcs)))

	// Deal out again every P that no M holds. One that is held is seen to when it is given up.
	spare := procs.shelf
	for pp := takeIdleP(); pp != nil; pp = takeIdleP() {
		pp.link, spare = spare, pp
	}
	for sched.pCount.Load() < procs.limit.Load() {
		pp := newP()
		pp.link, spare = spare, pp
	}
	procs.shelf = nil
	procs.shelved.Store(0)
	sched.detached++ // with the lists half made, this is no time to look for deadlock
	for spare != nil {
		pp := spare
		spare = pp.link
		putIdleP(pp)
	}
	sched.detached--
	sched.lock.unlock()
}

// GOMAXPROCS returns how many threads may run Go code at once, and sets that to n if n is positive.
// The default is the number of CPUs that the process may use, or its cgroup's limit if that is lower.
//
//go:noinline
func GOMAXPROCS(n int) int {
	if getg().m.locks > 0 {
		// The caller is pinned, as sync.Pool is, and needs only a bound on the ids of Ps. It asks again if more
		// appear. This spares every user of fmt the look-up. Stock Go too allows no change while pinned.
		return int(sched.pCount.Load())
	}
	if n <= 0 {
		return currentProcs()
	}
	return changeProcs(n)
}

// SetDefaultGOMAXPROCS looks the default up again and applies it, whatever the environment says.
//
//go:noinline
func SetDefaultGOMAXPROCS() { changeProcs(0) }

// changeProcs sets GOMAXPROCS to n, or to the default if that is 0.
func changeProcs(n int) (old int) {
	procs.lock.lock()
	old = procsSetting()
	if procs.chosen = n != 0; !procs.chosen {
		n = defaultProcs()
	}
	if n != old {
		changeSetting(n)
		if threads.started { // else needProcs applies it
			setProcs(n)
		}
	}
	procs.lock.unlock()
	if n < old {
		awaitRetirement()
	}
	return old
}

// awaitRetirement returns once no retired P is running a goroutine.
func awaitRetirement() {
	for i := 0; i < len(allPs()); i++ {
		for pp, wait := allPs()[i], backoff(0); pp.retired() && pp.active.Load(); wait.step() {
			if !pp.retake(nil) {
				pp.sliceOver = true
				pp.preempt(true)
			}
		}
	}
}

// NumCPU returns how many CPUs the process could use when it started.
//
//go:noinline
func NumCPU() int { return procs.cpus }

//go:noinline
func countCPUsAtBoot() { procs.cpus = usableCPUs() }

// usableCPUs returns 1 if the kernel will not say.
func usableCPUs() (n int) {
	var mask [8192 / 64]uint64 // the kernel's largest NR_CPUS
	linux.Affinity(mask[:])
	for _, word := range &mask {
		n += sys.OnesCount64(word)
	}
	return max(n, 1)
}

// defaultProcs is called with procs.lock held.
func defaultProcs() int {
	n := usableCPUs()
	// A quota is never taken as fewer than two, since a second P lets short bursts use it up sooner.
	if ignored := godebug("containermaxprocs") == "0"; n > 2 && (!ignored || hasMetrics) {
		if !procs.quotaOpened {
			procs.quota, procs.quotaOpened = cgroup.Open("/proc/self"), true
		}
		if quota := procs.quota.CPUs(); 0 < quota && quota < n && !ignored {
			n = max(2, quota)
		} else if 0 < quota && quota < n && procs.setting == 0 {
			godebug_count("containermaxprocs")
		}
	}
	return n
}
