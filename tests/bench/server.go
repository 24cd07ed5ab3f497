// The example HTTP server under many loopback connections, each asking again as soon as it is answered.

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

const serverPackage = "./examples/httpserver"

type serverLoad struct {
	connections int
	duration    time.Duration
	env         []string
}

var plainLoad = serverLoad{1000, time.Minute, nil}

// cachedLoad has few connections, so that the time of an answer is not mostly that of the queue before it.
func cachedLoad(setting string) serverLoad {
	return serverLoad{32, 20 * time.Second, []string{setting}}
}

func (l serverLoad) run(toolchain harness.Toolchain) (sample, error) {
	duration := l.duration
	if *quick {
		duration = 2 * time.Second
	}
	binary, err := toolchain.Build(serverPackage)
	if err != nil {
		return sample{}, err
	}
	cmd := exec.Command(binary, "-addr", "127.0.0.1:0")
	cmd.Env = append(os.Environ(), l.env...)
	output, err := cmd.StdoutPipe()
	if err != nil {
		return sample{}, err
	}
	server, err := harness.Start(cmd, duration+limit)
	if err != nil {
		return sample{}, err
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	_, address, started := strings.Cut(strings.TrimSpace(line), "http://")
	if !started {
		return sample{}, fmt.Errorf("the server did not start: %v", server.Wait())
	}

	memory := func(field string) float64 { return float64(harness.Status(cmd.Process.Pid, field)) / 1024 }
	warm := make(chan float64, 1)
	time.AfterFunc(duration/4, func() { warm <- memory("VmHWM") })
	waits, loadErr := load(address, l.connections, time.Now().Add(duration))
	requests := float64(len(waits))
	early, late := <-warm, memory("VmHWM")

	cmd.Process.Signal(syscall.SIGTERM)
	result := server.Wait()
	if loadErr != nil || !result.OK() || result.Stderr != "" {
		return sample{}, errors.Join(loadErr, fmt.Errorf("the server: %.2000v", result))
	}
	s := newSample(result, late)
	s.figures = append(s.figures,
		figure{requests / duration.Seconds(), "requests a second, without an error (above 1 is better)"},
		figure{result.CPU.Seconds() * 1e6 / requests, "µs of CPU a request"},
		figure{waits[len(waits)*99/100].Seconds() * 1000, "ms for an answer at the 99th percentile"},
		figure{late / early, "times the peak memory of the first quarter"},
	)
	return s, nil
}

// load returns how long each answer took, in ascending order.
func load(address string, connections int, end time.Time) (all []time.Duration, err error) {
	waits := make([][]time.Duration, connections)
	var wg sync.WaitGroup
	var first sync.Once
	for i := range waits {
		wg.Go(func() {
			if failure := askUntil(address, end, &waits[i]); failure != nil {
				first.Do(func() { err = failure })
			}
		})
	}
	wg.Wait()
	all = slices.Concat(waits...)
	slices.Sort(all)
	return all, err
}

// askUntil speaks HTTP by hand, because net/http's client would cost as much as the server that it measures.
func askUntil(address string, end time.Time, waits *[]time.Duration) error {
	conn, err := net.DialTimeout("tcp", address, time.Minute)
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetDeadline(end.Add(time.Minute))
	buffer := make([]byte, 1024)
	for asked := time.Now(); asked.Before(end); asked = time.Now() {
		if _, err := io.WriteString(conn, "GET /load HTTP/1.1\r\nHost: localhost\r\n\r\n"); err != nil {
			return err
		}
		response := buffer[:0]
		for !bytes.HasSuffix(response, []byte("hello from /load\n")) {
			n, err := conn.Read(buffer[len(response):])
			if n == 0 {
				return fmt.Errorf("after the answer %q: %v", response, err)
			}
			response = buffer[:len(response)+n]
		}
		*waits = append(*waits, time.Since(asked))
	}
	return nil
}
