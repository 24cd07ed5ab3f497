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
		go126, go127   int64 // kilobytes
	}{
		{"hello", "", 23, 25},
		{"hello", "-strip", 20, 22},
		{"echo", "", 157, 159},
		{"cat", "", 161, 163},
		{"args", "", 222, 224},
		{"echo", "-lean -strip", 87, 89},
		{"cat", "-lean -strip", 97, 99},
		{"args", "-lean -strip", 165, 167},
		{"httpserver", "", 2410, 2470},
		{"httpserver", "-strip", 2250, 2310},
	} {
		for release, kilobytes := range map[string]int64{harness.Go126: c.go126, harness.Go127: c.go127} {
			t.Run(release+"/"+c.example+c.flags, func(t *testing.T) {
				// The paths of this checkout would count too. Trimming them recompiles the library, which is slow for the server.
				flags := strings.Fields(c.flags)
				if c.example != "httpserver" {
					flags = append(flags, "-trimpath")
				}
				info, err := os.Stat(build(t, harness.Toolchain{Release: release, Flags: flags}, "./examples/"+c.example))
				must(t, err)
				if t.Log(info.Size(), "bytes"); info.Size() > kilobytes<<10 && !*onStock {
					t.Errorf("that is over %d KB", kilobytes)
				}
			})
		}
	}
}
