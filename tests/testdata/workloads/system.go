// Workloads that pass through the kernel, and a type checker.

package main

import (
	"go/importer"
	"go/token"
	"io"
	"net"
	"net/http"
	"os"

	"github.com/mote/mote/tests/internal/cases"
)

var _ = add("system/calls", 1, 64, 3_000_000, func(size, operations int) int {
	return share(size, operations, func(operations int) (sum int) {
		null, data := cases.Must(os.OpenFile(os.DevNull, os.O_WRONLY, 0)), make([]byte, 8)
		defer null.Close()
		for range operations {
			sum += cases.Must(null.Write(data))
		}
		return sum
	})
})

var _ = add("system/pipes", 1, 100, 100_000, func(size, operations int) int {
	return share(size, operations, func(operations int) (sum int) {
		here, there := [2]*os.File{}, [2]*os.File{}
		var err error
		there[0], here[1], err = os.Pipe()
		cases.Do(err)
		here[0], there[1], err = os.Pipe()
		cases.Do(err)
		go io.Copy(struct{ io.Writer }{there[1]}, struct{ io.Reader }{there[0]})
		ball := make([]byte, 1)
		for range operations {
			cases.Must(here[1].Write(ball))
			sum += cases.Must(here[0].Read(ball))
		}
		return sum
	})
})

var _ = add("system/http", 1, 200, 20_000, func(size, operations int) int {
	listener, page := cases.Must(net.Listen("tcp", "127.0.0.1:0")), make([]byte, 1000)
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Write(page) }))
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: size}}
	return share(size, operations, func(operations int) (sum int) {
		for range operations {
			response := cases.Must(client.Get("http://" + listener.Addr().String()))
			sum += len(cases.Must(io.ReadAll(response.Body)))
			response.Body.Close()
		}
		return sum
	})
})

// typeCheck checks a standard package and all that it imports from source, under the GOROOT in the environment.
func typeCheck(path string) func() int {
	return func() int {
		return cases.Must(importer.ForCompiler(token.NewFileSet(), "source", nil).Import(path)).Scope().Len()
	}
}

var (
	_ = once("program/types/small", typeCheck("fmt"))
	_ = once("program/types/large", typeCheck("net/http"))
)
