// Archives: a package's objects in one file.

package object

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
)

// A Package is the contents of one archive.
type Package struct {
	Path    string
	Archive string  // the file's name
	Files   []*File // the compiler's comes first
	Foreign []Foreign

	tool      int    // counts from 1 if this is one of several main packages
	release   func() // see mapFile
	toolchain string // the first line of its objects: the target, the release and the experiments
}

// A Foreign member of an archive is one that Go's tools did not make: a .syso file.
type Foreign struct {
	Name  string
	Bytes []byte
}

const (
	archiveMagic = "!<arch>\n"
	objectMagic  = "go object "
	preambleEnd  = "\n!\n"

	// A member's header is text: its name first, and its length last but for two bytes.
	memberNameEnd, memberLength, memberLengthEnd, memberHeaderSize = 16, 48, 58, 60
)

func (pkg *Package) read() error {
	contents, release, err := mapFile(pkg.Archive)
	if err != nil {
		return fmt.Errorf("package %s: %w", pkg.Path, err)
	}
	pkg.release = release
	if err := pkg.readMembers(contents); err != nil {
		return &Damage{pkg, err}
	}
	return nil
}

func (pkg *Package) readMembers(archive []byte) error {
	rest, ok := bytes.CutPrefix(archive, []byte(archiveMagic))
	if !ok {
		return errors.New("it is not an archive")
	}
	for len(rest) > 0 {
		if len(rest) < memberHeaderSize {
			return errors.New("it is cut short")
		}
		header := view(rest[:memberHeaderSize])
		length, err := strconv.Atoi(strings.TrimSpace(header[memberLength:memberLengthEnd]))
		if rest = rest[memberHeaderSize:]; err != nil || length < 0 || length > len(rest) {
			return errors.New("it is cut short")
		}
		if err := pkg.readMember(strings.TrimSpace(header[:memberNameEnd]), rest[:length]); err != nil {
			return err
		}
		rest = rest[min(length+length%2, len(rest)):]
	}
	if len(pkg.Files) == 0 {
		return errors.New("it holds no Go object")
	}
	return nil
}

func (pkg *Package) readMember(name string, contents []byte) error {
	if name == "__.PKGDEF" { // the package's API, for the compiler
		return nil
	}
	if !bytes.HasPrefix(contents, []byte(objectMagic)) {
		pkg.Foreign = append(pkg.Foreign, Foreign{name, contents})
		return nil
	}
	preamble, object, _ := bytes.Cut(contents, []byte(preambleEnd))
	f, err := parseFile(object)
	if err != nil {
		return err
	}
	if len(pkg.Files) == 0 {
		pkg.toolchain, _, _ = strings.Cut(view(preamble[len(objectMagic):]), "\n")
	}
	f.Package, pkg.Files = pkg, append(pkg.Files, f)
	return nil
}

// Damage is the error for an archive that cannot be what the compiler wrote.
type Damage struct {
	Package *Package
	Cause   error
}

func (d *Damage) Error() string {
	return fmt.Sprintf("package %s: %s is damaged (%v); go clean -cache has it compiled again", d.Package.Path, d.Package.Archive, d.Cause)
}

func (f *File) damage(cause error) *Damage { return &Damage{f.Package, cause} }

// Blame is deferred by code that reads an object. Offsets and counts in objects are not checked one by
// one, since the language does that. Blame turns the resulting panic into one with a *Damage, for Catch.
func (f *File) Blame() {
	switch failure := recover().(type) {
	case nil:
	case *Damage:
		panic(failure)
	case error:
		if f == nil {
			panic(failure)
		}
		panic(f.damage(failure))
	default:
		panic(failure)
	}
}

// Catch is deferred by whoever starts a link, and turns what Blame passes on into an error.
func Catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Damage:
		*err = failure
	case runtime.Error:
		*err = fmt.Errorf("the linker failed (%w); either an object is damaged, which go clean -cache mends, or this is a bug in mote", failure)
	default:
		panic(failure)
	}
}
