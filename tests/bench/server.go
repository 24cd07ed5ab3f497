// The example HTTP server under a thousand loopback connections, each asking again as soon as it is answered.

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

const connections = 1000

func loadServer(toolchain harness.Toolchain) (sample, error) {
	duration := time.Minute
	if *quick {
		duration = 2 * time.Second
	}
	binary, err := toolchain.Build("./examples/httpserver")
	if err != nil {
		return sample{}, err
	}
	cmd := exec.Command(binary, "-addr", "127.0.0.1:0")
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
	requests, loadErr := load(address, time.Now().Add(duration))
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
		figure{late / early, "times the peak memory of the first quarter"},
	)
	return s, nil
}

func load(address string, end time.Time) (requests float64, err error) {
	var answered atomic.Int64
	var wg sync.WaitGroup
	var first sync.Once
	for range connections {
		wg.Go(func() {
			if failure := askUntil(address, end, &answered); failure != nil {
				first.Do(func() { err = failure })
			}
		})
	}
	wg.Wait()
	return float64(answered.Load()), err
}

// askUntil speaks HTTP by hand, because net/http's client would cost as much as the server that it measures.
func askUntil(address string, end time.Time, answered *atomic.Int64) error {
	conn, err := net.DialTimeout("tcp", address, time.Minute)
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.SetDeadline(end.Add(time.Minute))
	buffer := make([]byte, 1024)
	for time.Now().Before(end) {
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
		answered.Add(1)
	}
	return nil
}
