package main

// The environment, exit, and standard packages on top of os.

import (
	"bufio"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"reflect"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = cases.Add("environment", func() {
	odd := []string{"A=1", "AB=x=y", "bare", "=unnamed", "A=2", "EMPTY=", "", "B=1", "B=2", "=again"}
	cases.Do(syscall.Exec(os.Args[0], []string{"renamed", "odd-environment", "", "é"}, odd))
})

var _ = cases.Hidden("odd-environment", func() {
	show(os.Args, os.Environ(), os.TempDir())
	keys := []string{"A", "AB", "AB=x", "bare", "", "EMPTY", "none", "nul\x00", "TMPDIR"}
	for _, key := range keys {
		show(os.LookupEnv(key))
		show(os.Setenv(key, "\x00"), os.Setenv(key, "new"), os.Getenv(key), os.Environ())
	}
	show(os.TempDir(), os.Unsetenv("B"), os.Getenv("B"))
	for _, key := range keys {
		show(os.Unsetenv(key), os.Environ())
	}
	os.Setenv("A", "before")
	os.Clearenv()
	show(os.Environ(), os.Setenv("B", "after"), os.Environ())
})

var _ = cases.Crash("exit", func() {
	defer fmt.Println("deferred")
	show(os.Stdin.Name(), os.Stdout.Name(), os.Stderr.Name(), os.Stdin.Fd(), os.Stdout.Fd(), os.Stderr.Fd())
	show(os.NewSyscallError("call", nil), os.NewSyscallError("call", syscall.EAGAIN))
	os.Exit(7)
})

var _ = cases.Crash("library", func() {
	cases.Do(os.WriteFile("input", []byte("42 words\r\n{\"a\": [1, 2]}\n"), 0o600))
	os.Stdin = cases.Must(os.Open("input"))
	var number int
	var word string
	show(fmt.Scanln(&number, &word))
	var value any
	show(json.NewDecoder(bufio.NewReader(os.Stdin)).Decode(&value))
	show(json.NewEncoder(os.Stdout).Encode([]any{number, word, value}))
	log.SetFlags(log.Lshortfile)
	log.Print("logged")
	flag.NewFlagSet("program", flag.ExitOnError).Parse([]string{"-unknown"})
})

// The other packages that -lean changes.
var _ = cases.Add("amended-packages", func() {
	var pathErr *os.PathError
	show(errors.As(fmt.Errorf("%w", os.Remove("missing")), &pathErr), pathErr)
	var notAnError any = new(int)
	cases.Try("As", func() { _ = errors.As(pathErr, notAnError) })

	for _, errno := range []syscall.Errno{0, 1, 2, 41, 42, 132, 133, 134, 1000, 1 << 63, 1<<64 - 1, 1<<64 - 10} {
		show(errno.Error())
	}
	show(syscall.Munmap(make([]byte, 1)))
	page := cases.Must(syscall.Mmap(-1, 0, 4096, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	show(syscall.Munmap(page), syscall.Munmap(page))

	method := reflect.ValueOf(time.Second).MethodByName("String")
	show(method.Pointer() != 0, method.Interface().(func() string)(), method.Call(nil)[0].String())
})
