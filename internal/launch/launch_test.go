package launch

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
)

// TestMain doubles as a program whose use of the machine is known: "work N"
// touches N megabytes, holds N threads and makes 100 N system calls.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "work" {
		n, err := strconv.Atoi(os.Args[2])
		if err != nil {
			os.Exit(3)
		}
		work(n)
		return
	}
	m.Run()
}

func work(n int) {
	memory := touch(n << 20)
	var started sync.WaitGroup
	started.Add(n)
	for range n {
		go func() {
			runtime.LockOSThread()
			started.Done()
			select {}
		}()
	}
	started.Wait()
	for range 100 * n {
		syscall.Getppid()
	}
	syscall.Munmap(memory) // the peak must outlast the memory
}

func touch(size int) []byte {
	memory, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_POPULATE)
	if err != nil {
		panic(err)
	}
	return memory
}

func command(t *testing.T, path string, args ...string) *Command {
	c, err := New(path, args...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func trace(t *testing.T, c *Command) (Counts, error) {
	counts, err := c.Trace()
	if errors.Is(err, ErrNoTrace) {
		t.Skip(err)
	}
	return counts, err
}

func TestLauncherDoesNotLeakIntoFloor(t *testing.T) {
	defer syscall.Munmap(touch(64 << 20))
	path := filepath.Join(t.TempDir(), "floor")
	if err := WriteFloor(path); err != nil {
		t.Fatal(err)
	}
	floor := command(t, path)
	if timing, err := floor.Time(); err != nil || timing.Wall <= 0 || timing.Faults < 1 || timing.Faults > 20 {
		t.Errorf("Time = %+v, %v", timing, err)
	}
	if counts, err := trace(t, floor); err != nil || counts.Syscalls != 1 || counts.Threads != 1 || counts.PeakBytes > 1<<20 {
		t.Errorf("Trace = %+v, %v", counts, err)
	}
}

func TestCountsKnownWork(t *testing.T) {
	counts, err := trace(t, command(t, os.Args[0], "work", "40"))
	if err != nil || counts.Syscalls < 4000 || counts.Threads <= 40 || counts.PeakBytes < 40<<20 {
		t.Errorf("Trace = %+v, %v", counts, err)
	}
}

func TestFailures(t *testing.T) {
	if _, err := command(t, filepath.Join(t.TempDir(), "absent")).Time(); !errors.Is(err, syscall.ENOENT) {
		t.Errorf("a missing file gave %v", err)
	}
	for want, c := range map[string]*Command{
		"exit status 3":      command(t, os.Args[0], "work", "?"),
		"signal: terminated": command(t, "/bin/sh", "-c", "kill $$"),
	} {
		_, timed := c.Time()
		_, traced := trace(t, c)
		if timed == nil || traced == nil || timed.Error() != want || traced.Error() != want {
			t.Errorf("got %v and %v, want %s", timed, traced, want)
		}
	}
}
