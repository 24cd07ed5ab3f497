// Files and the poller.

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/mote/mote/tests/internal/cases"
	"golang.org/x/sys/unix"
)

var _ = cases.Add("regular-files", func() {
	cases.Do(os.MkdirAll("a dir/é", 0o755))
	cases.Do(os.WriteFile("a dir/file", []byte("text"), 0o644))
	file := cases.Must(os.Open("a dir/file"))
	fmt.Println(cases.Must(os.ReadDir("a dir")), string(cases.Must(io.ReadAll(file))), file.SetDeadline(time.Now()))
	fmt.Println(file.Close(), file.Close())
	fmt.Println(os.Open("missing"))
})

var _ = cases.Add("pipes-fill-and-drain", func() {
	var wg sync.WaitGroup
	for id := range cases.Scale(40) {
		r, w := pipe()
		sent := bytes.Repeat([]byte{byte(id), 1, 2}, 100_000)
		wg.Go(func() { cases.Must(w.Write(sent)); w.Close() })
		wg.Go(func() { cases.Check(bytes.Equal(cases.Must(io.ReadAll(r)), sent), "pipe %d changed its data", id) })
	}
	wg.Wait()
	fmt.Println("ok")
})

var _ = cases.Add("deadlines", func() {
	r, w := pipe()
	buffer := make([]byte, 1<<20)
	for _, delay := range []time.Duration{-time.Hour, 2 * time.Millisecond} {
		deadline := time.Now().Add(delay)
		r.SetReadDeadline(deadline)
		fmt.Println(r.Read(buffer))
		cases.Check(!time.Now().Before(deadline), "the read gave up early")
	}

	r.SetReadDeadline(time.Now().Add(time.Hour))
	time.AfterFunc(2*time.Millisecond, func() { r.SetReadDeadline(time.Now()) })
	fmt.Println(r.Read(buffer))

	r.SetReadDeadline(time.Now().Add(time.Millisecond))
	r.SetReadDeadline(time.Time{})
	time.AfterFunc(5*time.Millisecond, func() { w.WriteString("late") })
	fmt.Println(r.Read(buffer))

	w.SetWriteDeadline(time.Now().Add(2 * time.Millisecond))
	_, err := w.Write(buffer)
	fmt.Println(err, r.Close())
})

var _ = cases.Add("close-interrupts-a-read", func() {
	// Descriptor numbers come round again, and an old one's events must not reach the new.
	for i := range cases.Scale(200) {
		r, w := pipe()
		time.AfterFunc(time.Duration(i%4)*100*time.Microsecond, func() { r.Close() })
		_, err := r.Read(make([]byte, 1))
		cases.Check(fmt.Sprint(err) == "read |0: file already closed", "the read gave %v", err)
		w.Close()
	}
	fmt.Println("ok")
})

var _ = cases.Add("awaited-descriptor-is-no-deadlock", func() {
	fd := cases.Must(unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK))
	cases.Do(unix.TimerfdSettime(fd, 0, &unix.ItimerSpec{Value: unix.Timespec{Nsec: 20e6}}, nil))
	fmt.Println(os.NewFile(uintptr(fd), "timer").Read(make([]byte, 8)))
})

var _ = cases.Add("busy-goroutines-do-not-starve-the-poller", func() {
	r, w := pipe()
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for {
				runtime.Gosched()
			}
		}()
	}
	time.AfterFunc(5*time.Millisecond, func() { w.Close() })
	fmt.Println(r.Read(make([]byte, 1)))
})

var _ = cases.Add("unix", func() {
	auxv := map[uintptr]uintptr{}
	for _, pair := range cases.Must(unix.Auxv()) {
		auxv[pair[0]] = pair[1]
	}
	const atPageSize = 6
	random := make([]byte, 64)
	fmt.Println(auxv[atPageSize], cases.Must(unix.Getrandom(random, 0)), bytes.Count(random, []byte{0}) < 32)

	fd := cases.Must(unix.MemfdCreate("case", 0))
	cases.Must(unix.Pwrite(fd, []byte("mapped"), 0))
	mapped := cases.Must(unix.Mmap(fd, 0, 6, unix.PROT_READ, unix.MAP_SHARED))
	runtime.GC()
	fmt.Printf("%s\n", mapped)
	fmt.Println(unix.Munmap(mapped), unix.Close(fd), unix.Close(fd), unix.Getpid() == os.Getpid())
})

var _ = cases.Hidden("print-gomaxprocs", func() { fmt.Println(runtime.GOMAXPROCS(0), runtime.NumCPU()) })

var _ = cases.Add("gomaxprocs-follows-affinity", func() {
	report := func(setting string) {
		cmd := self("print-gomaxprocs")
		cmd.Env = []string{"GOMAXPROCS=" + setting}
		fmt.Printf("%q: %s", setting, cases.Must(cmd.Output()))
	}
	runtime.LockOSThread()
	report("")
	var allowed, one unix.CPUSet
	cases.Do(unix.SchedGetaffinity(0, &allowed))
	for cpu := 0; one.Count() == 0; cpu++ {
		if allowed.IsSet(cpu) {
			one.Set(cpu)
		}
	}
	cases.Do(unix.SchedSetaffinity(0, &one))
	for _, setting := range []string{"", "5", "0", "-2", "many"} {
		report(setting)
	}
})
