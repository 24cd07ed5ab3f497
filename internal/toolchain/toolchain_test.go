package toolchain

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	for _, c := range []struct{ version, experiments, refusal string }{
		{"go1.26.0", "", ""},
		{"go1.27rc1", "", ""},
		{"go1.26.8-X:nodwarf5", "nodwarf5,jsonv2", ""},
		{"go1.26.8 (Red Hat 1.26.8-1)", "", ""},
		{"go1.27.3", "sizespecializedmalloc", ""},
		{"go1.25.4", "", "GOTOOLCHAIN=" + suggested},
		{"go1.28.0", "", "go1.28.0 is not supported"},
		{"go1.27-devel_abcdef Mon Jan 4", "", "is not supported"},
		{"", "", "is not supported"},
		{"go1.26.8", "sizespecializedmalloc", "GOEXPERIMENT=sizespecializedmalloc"},
		{"go1.26.8", "jsonv2,arenas", "GOEXPERIMENT=arenas"},
		{"go1.26.8", "noregabiargs", "GOEXPERIMENT=noregabiargs"},
		{"go1.27.3", "mapsplitgroup", "GOEXPERIMENT=mapsplitgroup"},
	} {
		err := (&Toolchain{GOVERSION: c.version, GOEXPERIMENT: c.experiments, GOOS: "linux", GOARCH: "amd64"}).Check()
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s with %q: got %v, want %q", c.version, c.experiments, err, c.refusal)
		}
	}
}
