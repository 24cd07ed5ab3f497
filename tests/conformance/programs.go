// Part 4: real programs, built from unchanged source, must print what their stock builds print.

package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/mote/mote/tests/internal/harness"
)

// A realProgram's use runs a build of it on real input, and returns a text that sums up all that it did.
type realProgram struct {
	name  string
	build func(harness.Toolchain) (string, error)
	use   func(u user, binary string) (string, error)
}

func tool(pkg string) func(harness.Toolchain) (string, error) {
	return func(t harness.Toolchain) (string, error) { return t.BuildTool(pkg) }
}

var realPrograms = []realProgram{
	{"program/gofmt", tool(harness.Gofmt), user.gofmt},
	{"program/gojq", tool(harness.Gojq), user.gojq},
	{"program/shfmt", tool(harness.Shfmt), user.shfmt},
	{"program/mote", func(t harness.Toolchain) (string, error) { return t.Build("./cmd/mote") }, user.mote},
}

func programJobs(stock harness.Toolchain) ([]job, error) { return comparisons(stock, realPrograms) }

func comparisons(stock harness.Toolchain, programs []realProgram) (jobs []job, err error) {
	goroot, err := stock.GoEnv("GOROOT")
	for _, p := range programs {
		if selected(p.name) {
			jobs = append(jobs, job{name: p.name, run: func(t harness.Toolchain) results {
				if t.Stock && !*onStock {
					return single(p.name, nil) // it is the standard, so it cannot fail
				}
				return single(p.name, p.compare(t, user{stock, filepath.Join(goroot, "src")}))
			}})
		}
	}
	return jobs, err
}

// compare also links the program without pruning, which tells a fault of the linker's rules from one of the runtime.
func (p realProgram) compare(toolchain harness.Toolchain, u user) error {
	var texts [3]string
	for i, t := range []harness.Toolchain{u.stock, toolchain.With(harness.Unpruned), toolchain} {
		binary, err := p.build(t)
		if err != nil {
			return err
		}
		if texts[i], err = p.use(u, binary); err != nil {
			return err
		}
		if difference := harness.FirstDifference("output", texts[i], texts[0]); difference != "" {
			return fmt.Errorf("%s--- %s\n%s--- stock\n%s", difference, t.Describe("build"), texts[i], texts[0])
		}
	}
	return nil
}

type user struct {
	stock harness.Toolchain
	src   string // GOROOT/src
}

// summary runs a program and digests its output. The inputs hold deliberate mistakes, so any exit status may be right.
func summary(input, binary string, args ...string) (string, error) {
	digest := sha256.New()
	cmd := exec.Command(binary, args...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(input), digest
	result := harness.Run(cmd, 5**limit)
	if nothing := sha256.Sum256(nil); [32]byte(digest.Sum(nil)) == nothing {
		return "", fmt.Errorf("%s printed nothing: %v", binary, result)
	}
	return fmt.Sprintf("%s\n%x\n%s", result.Status, digest.Sum(nil), result.Stderr), nil
}

func (u user) gofmt(binary string) (string, error) { return summary("", binary, "-s", u.src+"/") }

func (u user) gojq(binary string) (string, error) {
	const query = `
		(map({key: .ImportPath, value: (.Deps // [] | length)}) | from_entries),
		([.[].Imports // [] | .[]] | group_by(.) | map([.[0], length]) | sort_by(-.[1])),
		([.[].Doc // "" | ascii_downcase | scan("[a-z]+")] | unique),
		([paths] | length), (.[] | tojson | @base64)`
	packages, err := u.stock.Output(harness.Root(), "list", "-json", "std")
	if err != nil {
		return "", err
	}
	return summary(packages, binary, "--slurp", query)
}

func (u user) shfmt(binary string) (string, error) {
	args := []string{"--simplify", "--indent=2"}
	err := filepath.WalkDir(u.src+"/", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".sh") || strings.HasSuffix(path, ".bash") {
			args = append(args, path)
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return summary("", binary, args...)
}

// mote builds an example. The result passes through the linker, which runs inside the binary under test.
func (u user) mote(binary string) (string, error) {
	dir, err := harness.TempDir()
	if err != nil {
		return "", err
	}
	output := filepath.Join(dir, "args")
	cmd := exec.Command(binary, "build", "-trimpath", "-o", output, "./examples/args")
	cmd.Dir, cmd.Env = harness.Root(), u.stock.Environ()
	if result := harness.Run(cmd, 5**limit); !result.OK() {
		return "", errors.New(result.String())
	}
	built, err := os.ReadFile(output)
	return fmt.Sprintf("%d bytes, %x\n", len(built), sha256.Sum256(built)), err
}
