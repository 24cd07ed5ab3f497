// gVisor's TCP stack, which Tailscale and others embed, waits through gopark and goready, and changes a counter of the scheduler's.
package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"sync"

	"ecosystem/internal/must"
	"gvisor.dev/gvisor/pkg/goid"
	"gvisor.dev/gvisor/pkg/tcpip"
	"gvisor.dev/gvisor/pkg/tcpip/adapters/gonet"
	"gvisor.dev/gvisor/pkg/tcpip/header"
	"gvisor.dev/gvisor/pkg/tcpip/link/loopback"
	"gvisor.dev/gvisor/pkg/tcpip/network/ipv4"
	"gvisor.dev/gvisor/pkg/tcpip/stack"
	"gvisor.dev/gvisor/pkg/tcpip/transport/tcp"
)

func main() {
	const card, clients = 1, 16
	address := tcpip.FullAddress{NIC: card, Addr: tcpip.AddrFrom4([4]byte{127, 0, 0, 1}), Port: 7}
	network := stack.New(stack.Options{
		NetworkProtocols:   []stack.NetworkProtocolFactory{ipv4.NewProtocol},
		TransportProtocols: []stack.TransportProtocolFactory{tcp.NewProtocol},
	})
	fmt.Println(goid.Get(), network.CreateNIC(card, loopback.New()), network.AddProtocolAddress(card,
		tcpip.ProtocolAddress{Protocol: ipv4.ProtocolNumber, AddressWithPrefix: address.Addr.WithPrefix()}, stack.AddressProperties{}))
	network.AddRoute(tcpip.Route{Destination: header.IPv4EmptySubnet, NIC: card})
	listener := must.Get(gonet.ListenTCP(network, address, ipv4.ProtocolNumber))

	var wg sync.WaitGroup
	var digests [clients][32]byte
	for i := range clients {
		wg.Go(func() {
			conn := must.Get(listener.Accept())
			must.Get(io.Copy(conn, conn))
			must.Do(conn.Close())
		})
		wg.Go(func() {
			conn := must.Get(gonet.DialTCP(network, address, ipv4.ProtocolNumber))
			wg.Go(func() {
				must.Get(conn.Write(bytes.Repeat(fmt.Append(nil, i), 1<<20)))
				must.Do(conn.CloseWrite())
			})
			digests[i] = sha256.Sum256(must.Get(io.ReadAll(conn)))
		})
	}
	wg.Wait()
	fmt.Printf("%.4x\n", digests)
	network.Destroy()
}
