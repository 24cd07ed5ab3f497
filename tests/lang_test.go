// Faults of the language support that only a very small program can show.

package tests

import (
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestShortestNameIsAMethod(t *testing.T) {
	got := run(command(t, build(t, harness.Mote, "./tests/testdata/onename")))
	if !got.OK() || got.Stderr != "true\nfalse\n" {
		t.Error(got)
	}
}
