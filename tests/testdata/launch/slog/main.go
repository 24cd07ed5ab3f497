// A typical use of package slog, for timing its launch.
package main

import (
	"log/slog"
	"os"
)

func main() { slog.New(slog.NewJSONHandler(os.Stdout, nil)).Info("started", "port", 8080) }
