package main

import (
	"testing"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

// Six seeds cover both modes with each GOMAXPROCS.
func TestShortRun(t *testing.T) {
	defer harness.Cleanup()
	if err := (plan{total: 6 * time.Second, each: time.Second}).run(t.Output()); err != nil {
		t.Fatal(err)
	}
}
