// A program: the archives of all its packages, and which definition each name stands for.

package object

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Package is an import path and the file of its archive.
type Package struct{ Path, File string }

// A Program maps its archives for as long as the process lasts.
type Program struct {
	archives    []*archive
	packages    map[string]*object // each package's compiled Go
	definitions [ABIInternal + 1]map[string]place
	duplicates  []duplicate
	builtins    []name
	decoded     int // symbols
}

type name struct {
	text string
	abi  ABI
}

// A place is one definition of a symbol.
type place struct {
	object *object
	number int
}

// A duplicate is a definition that lost to another of the same name.
type duplicate struct {
	name
	place
}

type archive struct {
	Package
	members []member
}

// A member is a file in an archive: an object after some lines of text.
type member struct {
	header, preamble []byte
	object           *object
}

// ErrForeign means that a package holds an object that Go's tools did not make, such as a .syso file.
var ErrForeign = errors.New("a package holds a foreign object")

// Load reads packages that were compiled by the toolchain in goroot.
func Load(goroot string, packages []Package) (*Program, error) {
	p := &Program{packages: map[string]*object{}}
	if err := p.readBuiltins(goroot); err != nil {
		return nil, err
	}
	var objects []*object
	names := 0
	for _, pkg := range packages {
		a, err := p.readArchive(pkg)
		if err != nil {
			return nil, fmt.Errorf("package %s: %w", pkg.Path, err)
		}
		p.archives = append(p.archives, a)
		for _, m := range a.members {
			objects, names = append(objects, m.object), names+m.object.first(blockDefs+1)/4
		}
	}
	p.definitions = [...]map[string]place{make(map[string]place, names), make(map[string]place, names)}
	for _, block := range []int{blockDefs, blockNamedDefs} {
		for _, o := range objects {
			for number := o.first(block); number < o.first(block+1); number++ {
				p.define(place{o, number})
			}
		}
	}
	return p, nil
}

// Objects name the runtime's best known symbols by their places in a list, which is compiled into the tools.
func (p *Program) readBuiltins(goroot string) error {
	source, err := os.ReadFile(filepath.Join(goroot, "src/cmd/internal/goobj/builtinlist.go"))
	for _, row := range regexp.MustCompile(`\{"(.+)", (\d)\},`).FindAllSubmatch(source, -1) {
		p.builtins = append(p.builtins, name{string(row[1]), ABI(row[2][0] - '0')})
	}
	return err
}

func (p *Program) builtin(number int) *Symbol {
	return p.Lookup(p.builtins[number].text, p.builtins[number].abi)
}

// Lookup returns nil if the program does not define the symbol.
func (p *Program) Lookup(text string, abi ABI) *Symbol {
	if at, ok := p.definitions[abi][text]; ok {
		return at.object.symbol(at.number)
	}
	return nil
}

// Has reports whether a package is part of the program.
func (p *Program) Has(path string) bool { return p.packages[path] != nil }

// define prefers a definition with contents, then the larger, then the first.
func (p *Program) define(candidate place) {
	n, shared := candidate.object.sharedName(candidate.number)
	if !shared {
		return
	}
	winner, taken := p.definitions[n.abi][n.text]
	if !taken {
		p.definitions[n.abi][n.text] = candidate
		return
	}
	if candidate.weight() > winner.weight() {
		p.definitions[n.abi][n.text], candidate = candidate, winner
	}
	p.duplicates = append(p.duplicates, duplicate{n, candidate})
}

func (at place) record() []byte { return at.object.record(at.number) }

func (at place) weight() uint64 {
	return uint64(min(len(at.object.data(at.number)), 1))<<32 | uint64(le.Uint32(at.record()[symbolLength:]))
}

func (at place) duplicable() bool { return Flags(at.record()[symbolFlags])&duplicable != 0 }

const (
	archiveMagic = "!<arch>\n"

	// A member's header is text: its name first, and its length last but for two bytes.
	memberNameEnd, memberLength, memberLengthEnd, memberHeaderSize = 16, 48, 58, 60
)

func (p *Program) readArchive(pkg Package) (*archive, error) {
	rest, err := mapFile(pkg.File)
	if err != nil {
		return nil, err
	}
	a, malformed := &archive{Package: pkg}, fmt.Errorf("%s is not an archive of Go 1.26 or 1.27", pkg.File)
	rest, ok := bytes.CutPrefix(rest, []byte(archiveMagic))
	for ok && len(rest) >= memberHeaderSize {
		header := rest[:memberHeaderSize]
		length, err := strconv.Atoi(strings.TrimSpace(string(header[memberLength:memberLengthEnd])))
		if rest = rest[memberHeaderSize:]; err != nil || length < 0 || length > len(rest) {
			return nil, malformed
		}
		contents := rest[:length]
		rest = rest[min(length+length%2, len(rest)):]
		if bytes.HasPrefix(header[:memberNameEnd], []byte("__.PKGDEF")) {
			continue // the package's API, for the compiler
		}
		if !bytes.HasPrefix(contents, []byte("go object ")) {
			return nil, ErrForeign
		}
		start := bytes.Index(contents, []byte("\n!\n"+magic)) + len("\n!\n")
		if start < len("\n!\n") || len(contents)-start < headerSize {
			return nil, malformed
		}
		o := &object{program: p, pkg: pkg.Path, bytes: contents[start:], changed: map[int]*Symbol{}}
		o.symbols = make([]*Symbol, o.first(blockNamedRefs+1))
		o.imports = make([]*object, len(o.block(blockPackages))/stringSize)
		a.members = append(a.members, member{header, contents[:start], o})
	}
	if len(a.members) == 0 {
		return nil, malformed
	}
	p.packages[pkg.Path] = a.members[0].object
	return a, nil
}

// mapFile spares reading the greater part of an archive, which is code that is not linked and DWARF.
func mapFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return unix.Mmap(int(f.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE)
}

// view returns mapped bytes, which never change, as a string.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
