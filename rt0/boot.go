//go:build mote

// Boot, from rt0_go to main.main, and the way out.
//
// Nothing here touches the heap or starts a thread, so a program that needs neither links neither.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/base/vec"
	"github.com/mote/mote/runtime/goroutine/table"
	"github.com/mote/mote/runtime/system/linux"
)

func rt0_go()
func failToBoot()

var (
	m0 m
	g0 g

	mainStarted bool
)

func osinit() {
	if tracing {
		traceStart()
	}
	vec.Exhausted = outOfMemory
	fillStandardDescriptors()
	initSignals()
}

// fillStandardDescriptors keeps a file that the program opens from becoming its standard output,
// should the parent have closed that.
func fillStandardDescriptors() {
	// One call clears all three as a rule. It fails if fewer than three files may be open, and leaves them in doubt.
	const doubt = linux.POLLNVAL
	fds := [...]linux.PollFd{{Fd: 0, Revents: doubt}, {Fd: 1, Revents: doubt}, {Fd: 2, Revents: doubt}}
	linux.Poll(fds[:])
	for _, fd := range &fds {
		closed := fd.Revents&doubt != 0 && linux.Fcntl(int(fd.Fd), linux.F_GETFD, 0) == -linux.EBADF
		// Open returns the lowest free number. A path-only descriptor refuses reads and writes.
		if closed && linux.Open("/dev/null\x00", linux.O_RDWR) < 0 {
			must("openat", linux.Open("/\x00", linux.O_PATH))
		}
	}
}

func schedinit() {
	goargs()
	checkRemovedGodebug()
	if readsCPUFeatures {
		initCPUAtBoot()
	}
	if readsEnvironment {
		moveEnvironment()
	}
	if makesSecrets {
		takeRandomKey()
	}
	if countsCPUs {
		countCPUsAtBoot()
	}
	pid := linux.Getpid()
	must("getpid", pid)
	sched.allm, m0.procid = &m0, uint64(pid)
	m0.p, p0.m = &p0, &m0
	p0.active.Store(true)
	sched.pCount.Store(1)
	if countsObjects {
		startCounting(&p0)
	}
	if hasMetrics {
		beginMeasuring()
	}
}

func startMain(fn *funcval) { p0.runq.PutNext(addressOf(newproc1(fn, &g0, 0))) }

// mstart runs the main goroutine. The rest of the scheduler is linked only if that can block or start another.
func mstart() { execute(p0.take()) }

//go:linkname main_main main.main
func main_main()

// main is the body of the main goroutine.
func main() {
	// Package initialisers run on the main thread, and may keep it with LockOSThread.
	lockThread(&m0.lockedInt)
	for _, task := range table.InitTasks() {
		if tracing {
			traceInit(task)
		}
		// A task is the address of code, and a func value is a pointer to such an address.
		code := noescape(unsafe.Pointer(&task))
		(*(*func())(unsafe.Pointer(&code)))()
	}
	unlockThread(&m0.lockedInt)

	mainStarted = true
	if tracing {
		traceMain()
	}
	mainFunc := main_main // indirect, because the linker lays out the runtime before it knows package main
	mainFunc()

	if threads.started {
		awaitPanics()
	}
	os_beforeExit(0)
	syscall_Exit(0)
}

// runExitHooks is set in programs built for coverage.
var runExitHooks func(status int)

//go:linkname os_beforeExit os.runtime_beforeExit
func os_beforeExit(status int) {
	if tracing {
		traceExit()
	}
	if runExitHooks != nil {
		runExitHooks(status)
	}
}

//go:linkname syscall_Exit syscall.Exit
func syscall_Exit(status int) { must("exit_group", linux.TryExit(status)) }
