// What the runtime puts off at start-up, and the ways in which a program might notice.

package main

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
	"golang.org/x/sys/unix"
)

func block(how int, sig syscall.Signal) (old uint64) {
	var before unix.Sigset_t
	cases.Do(unix.PthreadSigmask(how, &unix.Sigset_t{Val: [16]uint64{1 << (sig - 1)}}, &before))
	return before.Val[0]
}

var _ = cases.Add("own-mask-starts-empty", func() { fmt.Printf("%x\n", block(unix.SIG_BLOCK, syscall.SIGUSR1)) })

var _ = cases.Add("signal-state-in-proc", func() { fmt.Println(status("SigCgt"), status("SigPnd")) })

var _ = cases.Add("raw-exec-passes-a-clean-mask", func() {
	path := cases.Must(syscall.BytePtrFromString(os.Args[0]))
	argv := cases.Must(syscall.SlicePtrFromStrings([]string{os.Args[0], "own-mask-starts-empty"}))
	cwd := unix.AT_FDCWD
	unix.Syscall6(unix.SYS_EXECVEAT, uintptr(cwd), uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(&argv[0])), 0, 0, 0)
	cases.Check(false, "execveat failed")
})

func showChildsMask() {
	fmt.Printf("%s", cases.Must(exec.Command("grep", "SigBlk", "/proc/self/status").Output()))
}

var _ = cases.Hidden("inherit-blocked-signal", func() {
	raise(syscall.SIGUSR1)
	c := notify(syscall.SIGUSR1)
	fmt.Println(<-c)
	showChildsMask()
	signal.Stop(c)
	raise(syscall.SIGUSR1) // blocked again, so it waits
	fmt.Println(<-notify(syscall.SIGUSR1))
	runtime.LockOSThread()
	block(unix.SIG_UNBLOCK, syscall.SIGUSR1)
	showChildsMask()
})

var _ = cases.Add("blocked-signals-are-inherited", func() {
	runtime.LockOSThread()
	for _, sig := range []syscall.Signal{syscall.SIGUSR1, syscall.SIGTERM, syscall.SIGTSTP, syscall.SIGCHLD, 33, 40} {
		block(unix.SIG_BLOCK, sig)
	}
	showChildsMask()
	fmt.Printf("%s", cases.Must(self("inherit-blocked-signal").Output()))
})

var _ = cases.Add("stray-signal-33", func() {
	raise(33)
	c := notify(syscall.Signal(33), syscall.SIGUSR2)
	raise(33)
	raise(syscall.SIGUSR2)
	fmt.Println(<-c)
})

var _ = cases.Add("ignored-after-each-step", func() {
	for _, sig := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTSTP, syscall.SIGUSR1, syscall.SIGPROF} {
		var c chan os.Signal
		fmt.Print(sig)
		for _, step := range "insirnri" {
			switch step {
			case 'i':
				signal.Ignore(sig)
			case 'n':
				c = notify(sig)
			case 's':
				signal.Stop(c)
			case 'r':
				signal.Reset(sig)
			}
			fmt.Print(" ", signal.Ignored(sig))
		}
		fmt.Println()
	}
})

func pinToOneCPU(thread int) {
	var allowed, one unix.CPUSet
	cases.Do(unix.SchedGetaffinity(thread, &allowed))
	for cpu := 0; one.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	cases.Do(unix.SchedSetaffinity(thread, &one))
}

var _ = cases.Hidden("ask-from-a-pinned-thread", func() {
	runtime.LockOSThread()
	pinToOneCPU(0)
	fmt.Println(runtime.NumCPU(), runtime.GOMAXPROCS(0))
})

var _ = cases.Hidden("ask-after-being-pinned", func() {
	announceAndWait()
	fmt.Fprintln(os.Stderr, runtime.NumCPU())
})

var _ = cases.Hidden("follow-the-affinity", func() {
	go waitOnChannel()
	for runtime.GOMAXPROCS(0) > 1 {
		for _, thread := range cases.Must(os.ReadDir("/proc/self/task")) {
			pinToOneCPU(cases.Must(strconv.Atoi(thread.Name())))
		}
		time.Sleep(5 * time.Millisecond)
	}
	fmt.Println(runtime.NumCPU())
})

var _ = cases.Add("cpus-are-those-of-the-process", func() {
	os.Unsetenv("GOMAXPROCS")
	fmt.Printf("%s", cases.Must(self("ask-from-a-pinned-thread").Output()))

	cmd := self("ask-after-being-pinned")
	input, output := cases.Must(cmd.StdinPipe()), cases.Must(cmd.StdoutPipe())
	cmd.Stderr = os.Stdout
	cases.Do(cmd.Start())
	cases.Must(output.Read(make([]byte, 1)))
	pinToOneCPU(cmd.Process.Pid)
	input.Close()
	cases.Do(cmd.Wait())
})

// Programs overwrite this memory to set their title in ps, or to hide secrets from /proc.
var _ = cases.Case{Name: "environment-survives-overwriting", Env: []string{"SECRET=kept"}, Run: func() {
	stat := string(cases.Must(os.ReadFile("/proc/self/stat")))
	fields := strings.Fields(stat[strings.LastIndex(stat, ")"):])
	start, end := cases.Must(strconv.Atoi(fields[48])), cases.Must(strconv.Atoi(fields[49]))
	clear(unsafe.Slice((*byte)(unsafe.Add(nil, start)), end-start))
	fmt.Println(os.Getenv("SECRET"), strings.Contains(string(cases.Must(os.ReadFile("/proc/self/environ"))), "SECRET"))
}}.Add()

// The bytes that the kernel supplied must be gone before the program can look, and not lead to its random numbers.
var _ = cases.Hidden("print-random-bytes", func() {
	for _, entry := range cases.Must(unix.Auxv()) {
		if entry[0] == 25 { // AT_RANDOM
			fmt.Printf("%x\n", binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(nil, entry[1]))[:]))
		}
	}
	rand.Uint64()
})
