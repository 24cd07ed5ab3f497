// Package pack rewrites the linker's output into the binary that mote's runtime expects.
//
// It replaces the pclntab and moduledata with the tables that package table reads, and
// drops whatever is not needed to run. No code or variable changes its address.
// docs/format.md describes the result.
package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/mote/mote/internal/linked"
)

// Options select what a packed binary keeps.
type Options struct {
	Debug bool // keep symbols, DWARF and the linker's own tables
	Strip bool // leave names and lines out of the runtime's tables
}

// LinkFlags returns the flags that the linker needs, after any others, for File to pack its output.
func LinkFlags(opts Options) []string {
	return []string{
		"-s=false", // the packer finds its way by symbols
		fmt.Sprintf("-w=%t", !opts.Debug),
		"-funcalign=1",
		fmt.Sprintf("-T=%#x", textAddr),
		fmt.Sprintf("-R=%d", pageSize),
	}
}

// File packs the linker's output in place. It leaves the file alone if it cannot be packed.
func File(path string, opts Options) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	packed, err := Bytes(file, opts)
	if err != nil {
		return fmt.Errorf("cannot pack %s: %w", path, err)
	}
	return os.WriteFile(path, packed, 0o777)
}

// Bytes packs the linker's output in memory. It also takes a binary that was packed with Debug.
func Bytes(file []byte, opts Options) ([]byte, error) {
	image, err := packImage(file, opts)
	if err != nil {
		return nil, err
	}
	return image.bytes, nil
}

// An image is a packed binary, and what went into it.
type image struct {
	bytes  []byte
	input  *linked.Binary
	layout *layout
	tables *tables
}

func packImage(file []byte, opts Options) (*image, error) {
	b, err := linked.Parse(file)
	if err != nil {
		return nil, err
	}
	if _, ok := variable(b, "initTasks"); !ok {
		return nil, errors.New("it was not linked with mote's runtime")
	}
	if _, ok := b.Symbol("runtime/debug.WriteHeapDump"); ok {
		return nil, errors.New("it uses runtime/debug.WriteHeapDump, which mote does not support; a heap profile from runtime/pprof may serve")
	}
	t := buildTables(b, opts)
	var sectionHeaders, buildInfo *chunk
	info := b.ELF.Section(buildInfoSection)
	if !opts.Debug && info != nil {
		sectionHeaders = t.addChunk("section headers", make([]byte, buildInfoHeaders), sectionAlign)
		buildInfo = t.addChunk("build information", b.Contents(info), buildInfoAlign)
	}
	noteSections, noteBytes := keptNotes(b, opts.Debug)
	notes := t.addChunk("notes", noteBytes, 4)
	l, err := layOut(b, t.chunks, opts.Debug)
	if err != nil {
		return nil, err
	}

	out := newOutput(b, l)
	for _, fixup := range t.fixups {
		fixup()
	}
	for addr, value := range t.values {
		out.store(addr, value)
	}
	for _, c := range t.chunks {
		copy(out.bytes[c.offset:], c.bytes)
	}
	if opts.Debug {
		out.appendSections(b, noteSections, notes)
	} else if sectionHeaders != nil {
		out.describeBuildInfo(buildInfo, sectionHeaders)
	}
	out.writeHeaders(notes)
	return &image{out.bytes, b, l, t}, nil
}

// BuildID returns the ID that a binary packed with Debug prints when it crashes, if it prints one.
func BuildID(b *linked.Binary) (id uint64, ok bool) {
	s, _ := variable(b, "buildID")
	if contents := b.From(s.Value); len(contents) >= 8 {
		return binary.LittleEndian.Uint64(contents), true
	}
	return 0, false
}
