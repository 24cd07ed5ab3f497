// The operating system: descriptors, signals, child processes, and raw calls.
package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

func main() { cases.Main() }

// self prepares this program to run another of its cases.
func self(args ...string) *exec.Cmd { return exec.Command(cases.Must(os.Executable()), args...) }

// startAndAwaitLine starts cmd and returns once it has printed a line. Its input stays open until it ends.
func startAndAwaitLine(cmd *exec.Cmd) {
	cases.Must(cmd.StdinPipe())
	output := cases.Must(cmd.StdoutPipe())
	cases.Do(cmd.Start())
	cases.Must(bufio.NewReader(output).ReadString('\n'))
}

// announceAndWait tells the parent that this process is ready, and waits for the end of its input.
func announceAndWait() {
	fmt.Println("ready")
	os.Stdin.Read(make([]byte, 1))
}

// status returns a field of /proc/self/status.
func status(name string) string {
	_, rest, _ := strings.Cut(string(cases.Must(os.ReadFile("/proc/self/status"))), name+":")
	return strings.Fields(rest)[0]
}

func pipe() (r, w *os.File) {
	r, w, err := os.Pipe()
	cases.Do(err)
	return r, w
}
