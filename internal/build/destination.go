package build

// Where the go command is going to write programs.

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/output"
)

func (b *Build) destination() (output.Place, error) {
	file, name := b.settings.Get("o"), ""
	if len(b.args.Packages) > 0 && strings.HasSuffix(b.args.Packages[0], ".go") {
		name = strings.TrimSuffix(filepath.Base(b.args.Packages[0]), ".go")
	}
	switch {
	case b.multi && (file == "" || strings.HasSuffix(file, "/") || isDir(file)):
		return output.Place{}, errors.New("-multi writes one file; name it with -o")
	case b.verb == "install" && slices.ContainsFunc(b.args.Packages, b.isOwnCommand):
		return output.Place{}, errors.New("installing Go's own commands would overwrite the toolchain; use mote build -o")
	case b.verb == "install":
		return output.At(b.stock.InstallDir(), name)
	case file != "" && !isDir(file):
		return output.At(filepath.Split(file))
	case file != "" || b.verb == "build" || b.verb == "test" && b.settings.Get("c") != "":
		return output.At(file, name)
	}
	return output.Place{}, nil
}

// isOwnCommand reports whether a pattern names packages of the go distribution's cmd tree.
func (b *Build) isOwnCommand(pattern string) bool {
	literal, _, _ := strings.Cut(pattern, "...")
	return (pattern == "cmd" || strings.HasPrefix(pattern, "cmd/")) && isDir(filepath.Join(b.stock.GOROOT, "src", literal))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
