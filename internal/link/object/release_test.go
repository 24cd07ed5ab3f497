package object

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestBuiltinsMatchTheToolchains(t *testing.T) {
	for _, toolchain := range []string{"go1.26.8", "go1.27.3"} {
		cmd := exec.Command("go", "env", "GOROOT")
		cmd.Env = append(os.Environ(), "GOTOOLCHAIN="+toolchain, "GOROOT=")
		out, err := cmd.Output()
		if err != nil {
			t.Skip("cannot get", toolchain)
		}
		goroot := strings.TrimSpace(string(out))
		if _, err := os.Stat(goroot + "/src/cmd"); err != nil {
			t.Skip(err)
		}
		r, err := releaseOf("linux amd64 " + toolchain + " GOAMD64=v1 X:dwarf5")
		if err != nil {
			t.Fatal(err)
		}
		if got, want := r.usualBuiltins(), r.builtins(goroot); len(want) < 200 || !slices.Equal(got, want) {
			t.Errorf("%s: our list is\n%v\nand its source's\n%v", toolchain, got, want)
		}
	}
}

func TestBuildVersion(t *testing.T) {
	const usual = "regabiwrappers,regabiargs,dwarf5,greenteagc,randomizedheapbase64"
	for header, want := range map[string]string{
		"go1.26.8 GOAMD64=v1 X:" + usual:                                    "go1.26.8",
		"go1.26.8 GOAMD64=v3 X:fieldtrack," + usual:                         "go1.26.8-X:fieldtrack",
		"go1.26.8 GOAMD64=v1 X:" + strings.Replace(usual, "dwarf5,", "", 1): "go1.26.8-X:nodwarf5",
		"go1.26.8-custom GOAMD64=v1 X:jsonv2," + usual:                      "go1.26.8-custom X:jsonv2",
		"go1.26.8 (Red Hat 1.26.8-1) GOAMD64=v1 X:" + usual:                 "go1.26.8 (Red Hat 1.26.8-1)",
	} {
		if r, err := releaseOf("linux amd64 " + header); err != nil || r.BuildVersion() != want {
			t.Errorf("%s: got %v, %v; want %s", header, r, err, want)
		}
	}
	for _, header := range []string{"linux arm64 go1.26.8 GOARM64=v8.0 X:", "linux amd64 go1.25.1 GOAMD64=v1 X:", ""} {
		if _, err := releaseOf(header); err == nil {
			t.Errorf("%q was accepted", header)
		}
	}
}
