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
		{"hello", "", 28},
		{"hello", "-strip", 26},
		{"echo", "", 156},
		{"cat", "", 160},
		{"args", "", 279},
		{"echo", "-lean -strip", 81},
		{"cat", "-lean -strip", 89},
		{"args", "-lean -strip", 214},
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
