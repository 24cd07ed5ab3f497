package bench

// From the targets on the command line to the executables that are measured.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/launch"
)

// A kind says where an executable came from.
type kind string

const (
	kindFloor kind = "floor"
	kindMote  kind = "mote"
	kindStock kind = "stock"
	kindGiven kind = "given"
)

// A subject is one executable and what has been learnt about it.
type subject struct {
	name    string
	kind    kind
	path    string
	stock   *subject // for kindMote, the same program on the stock runtime
	samples [len(metrics)][]float64
	err     error // why it has no samples
}

func (s *subject) label() string {
	if s.kind == kindMote || s.kind == kindStock {
		return fmt.Sprintf("%s (%s)", s.name, s.kind)
	}
	return s.name
}

// gather returns the floor, and then the subjects in the order of their targets.
func (o *Options) gather(scratch string, status *progress) ([]*subject, error) {
	if o.dir != "" {
		if err := os.Chdir(o.dir); err != nil {
			return nil, err
		}
	}
	floor := &subject{name: "floor", kind: kindFloor, path: filepath.Join(scratch, "floor")}
	if err := launch.WriteFloor(floor.path); err != nil {
		return nil, err
	}
	subjects := []*subject{floor}
	for i, target := range groupGoFiles(o.targets) {
		found, err := o.resolve(target, filepath.Join(scratch, fmt.Sprint(i)), status)
		if err != nil {
			return nil, err
		}
		for _, s := range found {
			s.name = unusedName(s, subjects)
			subjects = append(subjects, s)
		}
	}
	return subjects, nil
}

// groupGoFiles makes one target of each run of .go files.
func groupGoFiles(words []string) [][]string {
	var targets [][]string
	for i, word := range words {
		if i > 0 && isGoFile(word) && isGoFile(words[i-1]) {
			targets[len(targets)-1] = append(targets[len(targets)-1], word)
		} else {
			targets = append(targets, []string{word})
		}
	}
	return targets
}

func isGoFile(word string) bool { return strings.HasSuffix(word, ".go") }

func isExecutable(word string) bool {
	info, err := os.Stat(word)
	return err == nil && !info.IsDir() && !isGoFile(word)
}

func unusedName(s *subject, others []*subject) string {
	name := s.name
	taken := func(other *subject) bool { return other.name == name && other.kind == s.kind }
	for n := 2; slices.ContainsFunc(others, taken); n++ {
		name = fmt.Sprintf("%s#%d", s.name, n)
	}
	return name
}

// resolve takes a file for an executable, and anything else for Go packages to build in dir.
func (o *Options) resolve(target []string, dir string, status *progress) ([]*subject, error) {
	if isExecutable(target[0]) {
		path, err := filepath.Abs(target[0])
		return []*subject{{name: target[0], kind: kindGiven, path: path}}, err
	}
	status.note("building %s with mote and with stock Go", strings.Join(target, " "))
	b, err := build.New("build", &goargs.Args{Flags: o.buildFlags, Packages: target})
	if err != nil {
		return nil, err
	}
	moteDir, stockDir := filepath.Join(dir, string(kindMote)), filepath.Join(dir, string(kindStock))
	if err := b.Both(moteDir, stockDir); err != nil {
		return nil, err
	}
	programs, err := os.ReadDir(moteDir)
	if err != nil {
		return nil, fmt.Errorf("%s matches no main package", target[0])
	}
	var subjects []*subject
	for _, program := range programs {
		name := program.Name()
		stock := &subject{name: name, kind: kindStock, path: filepath.Join(stockDir, name)}
		subjects = append(subjects, &subject{name: name, kind: kindMote, path: filepath.Join(moteDir, name), stock: stock}, stock)
	}
	for _, s := range subjects {
		if err := rewrite(s.path); err != nil {
			return nil, err
		}
	}
	return subjects, nil
}

// rewrite makes a file anew. How its pages entered the page cache decides how
// many of them one fault maps, and Go's linker and ours write differently.
func rewrite(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o777)
}
