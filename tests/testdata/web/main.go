// The network, on loopback only: TCP, UDP, Unix sockets, HTTP and TLS.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mote/mote/tests/internal/cases"
)

func main() { cases.Main() }

const anyPort = "127.0.0.1:0"

func echoThrough(network, address string) {
	listener := cases.Must(net.Listen(network, address))
	stopped := make(chan error)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				stopped <- err
				return
			}
			go func() { io.Copy(conn, conn); conn.Close() }()
		}
	}()
	var wg sync.WaitGroup
	for id := range cases.Scale(50) {
		wg.Go(func() {
			conn := cases.Must(net.Dial(network, listener.Addr().String()))
			defer conn.Close()
			sent := bytes.Repeat([]byte{byte(id)}, id*10_000)
			go func() {
				cases.Must(conn.Write(sent))
				conn.(interface{ CloseWrite() error }).CloseWrite()
			}()
			cases.Check(bytes.Equal(cases.Must(io.ReadAll(conn)), sent), "connection %d changed its data", id)
		})
	}
	wg.Wait()
	listener.Close()
	fmt.Println(errors.Is(<-stopped, net.ErrClosed))
}

var _ = cases.Add("tcp", func() { echoThrough("tcp", anyPort) })

var _ = cases.Add("unix-socket", func() { echoThrough("unix", "socket") })

var _ = cases.Add("udp", func() {
	server := cases.Must(net.ListenPacket("udp", anyPort))
	client := cases.Must(net.Dial("udp", server.LocalAddr().String()))
	time.AfterFunc(time.Millisecond, func() { client.Write([]byte("datagram")) })
	buffer := make([]byte, 100)
	n, from, err := server.ReadFrom(buffer)
	fmt.Println(string(buffer[:n]), from.String() == client.LocalAddr().String(), err)
})

var _ = cases.Add("network-errors", func() {
	listener := cases.Must(net.Listen("tcp", anyPort)).(*net.TCPListener)
	listener.SetDeadline(time.Now().Add(time.Millisecond))
	_, err := listener.Accept()
	fmt.Println(errors.Is(err, os.ErrDeadlineExceeded))

	listener.SetDeadline(time.Time{})
	client := cases.Must(net.Dial("tcp", listener.Addr().String()))
	server := cases.Must(listener.AcceptTCP())
	server.SetLinger(0)
	time.AfterFunc(time.Millisecond, func() { server.Close() })
	_, err = client.Read(make([]byte, 1))
	fmt.Println(errors.Is(err, syscall.ECONNRESET))

	// The client's own port is taken, and nothing listens on it.
	unheard := cases.Must(net.Dial("tcp", listener.Addr().String()))
	_, err = net.Dial("tcp", unheard.LocalAddr().String())
	fmt.Println(errors.Is(err, syscall.ECONNREFUSED), unheard.Close(), listener.Close())
})

func routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /upper/{tag}", func(w http.ResponseWriter, r *http.Request) {
		body := cases.Must(io.ReadAll(r.Body))
		fmt.Fprint(w, r.PathValue("tag"), strings.ToUpper(string(body)))
	})
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/abort", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	mux.Handle("/files/", http.StripPrefix("/files", http.FileServer(http.Dir("."))))
	return mux
}

func body(response *http.Response, err error) string {
	cases.Do(err)
	defer response.Body.Close()
	return string(cases.Must(io.ReadAll(response.Body)))
}

func exercise(server *httptest.Server) {
	defer server.Close()
	client := server.Client()
	response := cases.Must(client.Get(server.URL + "/missing"))
	fmt.Print(response.Proto, " ", response.Status, " ", response.TLS != nil, " ", body(response, nil))

	var wg sync.WaitGroup
	for id := range 3 {
		wg.Go(func() {
			for i := range cases.Scale(30) {
				text := strings.Repeat("ab", i*500)
				got := body(client.Post(fmt.Sprint(server.URL, "/upper/", id), "text/plain", strings.NewReader(text)))
				cases.Check(got == fmt.Sprint(id, strings.ToUpper(text)), "request %d of client %d: wrong answer", i, id)
			}
		})
	}
	wg.Wait()

	cases.Do(os.WriteFile("large", make([]byte, 1<<20), 0o644))
	fmt.Println(len(body(client.Get(server.URL + "/files/large"))))
	_, err := client.Get(server.URL + "/abort")
	fmt.Println(err != nil)

	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Millisecond)
	defer cancel()
	_, err = client.Do(cases.Must(http.NewRequestWithContext(ctx, "GET", server.URL+"/hang", nil)))
	fmt.Println(errors.Is(err, context.DeadlineExceeded))
}

var _ = cases.Add("http", func() { exercise(httptest.NewServer(routes())) })

var _ = cases.Add("http2-over-tls", func() {
	server := httptest.NewUnstartedServer(routes())
	server.EnableHTTP2 = true
	// Whether a spare connection is dropped in mid-handshake depends on the schedule.
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	exercise(server)
})
