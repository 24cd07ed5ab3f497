// phuslu/log reads the goroutine's id from g, and its caller's name from the runtime's tables.
package main

import (
	"os"

	"github.com/phuslu/log"
)

var logger = log.Logger{Caller: 1, TimeFormat: "-", Writer: log.IOWriter{Writer: os.Stdout}}

type server struct{}

//go:noinline
func (*server) handle(n int) { logger.Warn().Int("n", n).Msg("handled") }

func main() {
	logger.Info().Str("state", "starting").Msg("")
	new(server).handle(1)
	func() { logger.Error().Msg("inlined") }()
}
