// The lean os must do what the stock one does, in fewer bytes.

package tests

import (
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestLean(t *testing.T) {
	for _, release := range []string{harness.Go126, harness.Go127} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			compareTopic(t, harness.Toolchain{Release: release}.With("-lean"), topic{name: "lean"})
		})
	}
}
