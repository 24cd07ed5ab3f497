package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

// TestSizes keeps the examples near the sizes in docs/size.md. When one fails, mote size and
// its -why show what has come in.
func TestSizes(t *testing.T) {
	for _, c := range []struct {
		example, flags string
		kilobytes      int64
	}{
		{"hello", "", 31},
		{"hello", "-strip", 30},
		{"echo", "", 175},
		{"cat", "", 179},
		{"args", "", 298},
		{"echo", "-lean -strip", 92},
		{"cat", "-lean -strip", 102},
		{"args", "-lean -strip", 226},
		{"httpserver", "", 2970},
		{"httpserver", "-strip", 2790},
	} {
		t.Run(c.example+c.flags, func(t *testing.T) {
			// The paths of this checkout would count too. Trimming them recompiles the library, which is slow for the server.
			flags := strings.Fields(c.flags)
			if c.example != "httpserver" {
				flags = append(flags, "-trimpath")
			}
			info, err := os.Stat(build(t, harness.Toolchain{Release: harness.Go126, Flags: flags}, "./examples/"+c.example))
			must(t, err)
			if info.Size() > c.kilobytes<<10 && !*onStock {
				t.Errorf("%d bytes, over %d KB", info.Size(), c.kilobytes)
			}
		})
	}
}
