// What is linked depends on the whole program, and the differential suite's programs use nearly everything.
// So each file in testdata/least is a program of its own: the least that needs some part.

package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestLeastPrograms(t *testing.T) {
	for _, release := range []string{harness.Go126, harness.Go127} {
		toolchain := harness.Toolchain{Release: release}
		for _, file := range glob(t, "tests/testdata/least/*.go") {
			t.Run(release+"/"+strings.TrimSuffix(filepath.Base(file), ".go"), func(t *testing.T) {
				t.Parallel()
				want := run(command(t, build(t, toolchain.Reference(), file)))
				if want.Stderr == "" || want.Status == harness.TimedOut {
					t.Fatalf("the program itself is wrong, for on stock Go it gives %.1500v", want)
				}
				got := run(command(t, build(t, toolchain, file)))
				if problems := differences(got, want, harness.Normalise); problems != "" {
					t.Errorf("%smote's stderr:\n%.4000s", problems, got.Stderr)
				}
			})
		}
	}
}
