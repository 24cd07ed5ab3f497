// gRPC over loopback: many calls at once, a stream, a deadline and a graceful stop.
package main

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"ecosystem/internal/must"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	pb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

func main() {
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	server, service := grpc.NewServer(), health.NewServer()
	pb.RegisterHealthServer(server, service)
	stopped := make(chan error)
	go func() { stopped <- server.Serve(listener) }()
	conn := must.Get(grpc.NewClient(listener.Addr().String(), grpc.WithNoProxy(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	client := pb.NewHealthClient(conn)

	var wg sync.WaitGroup
	var serving atomic.Int32
	for range 50 {
		wg.Go(func() {
			for range 100 {
				if must.Get(client.Check(context.Background(), &pb.HealthCheckRequest{})).Status == pb.HealthCheckResponse_SERVING {
					serving.Add(1)
				}
			}
		})
	}
	wg.Wait()
	fmt.Println(serving.Load())

	ctx, cancel := context.WithCancel(context.Background())
	stream := must.Get(client.Watch(ctx, &pb.HealthCheckRequest{Service: "store"}))
	fmt.Println(must.Get(stream.Recv()).Status)
	service.SetServingStatus("store", pb.HealthCheckResponse_NOT_SERVING)
	fmt.Println(must.Get(stream.Recv()).Status)
	cancel()

	ctx, cancel = context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()
	stream, err := client.Watch(ctx, &pb.HealthCheckRequest{})
	for err == nil {
		_, err = stream.Recv()
	}
	fmt.Println(status.Code(err))

	must.Do(conn.Close())
	server.GracefulStop()
	fmt.Println(<-stopped)
}
