// Checked reading. After the first failure every read gives zeros, so that
// parsers check once, at the end, and in the condition of each loop.

package linked

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A decoder reads a Binary by address and remembers the first failure.
type decoder struct {
	*Binary
	err error
}

func (d *decoder) failf(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf(format, args...)
	}
}

// address returns the address of a symbol that Go's linker always defines.
func (d *decoder) address(name string) uint64 {
	s, ok := d.Symbol(name)
	if !ok {
		d.failf("not a program of Go 1.26 or 1.27: it has no symbol %s", name)
	}
	return s.Value
}

// at starts a stream of fields at an address.
func (d *decoder) at(addr uint64) *stream { return &stream{d, d.From(addr)} }

type stream struct {
	*decoder
	rest []byte
}

// bytes reads n bytes, or returns nil.
func (s *stream) bytes(n uint64) []byte {
	if n > uint64(len(s.rest)) {
		s.failf("damaged tables: one runs past the end of its section")
	}
	if s.err != nil {
		return nil
	}
	field := s.rest[:n]
	s.rest = s.rest[n:]
	return field
}

// unsigned reads a little-endian number of up to 8 bytes.
func (s *stream) unsigned(size uint64) uint64 {
	var word [8]byte
	copy(word[:], s.bytes(size))
	return binary.LittleEndian.Uint64(word[:])
}

func (s *stream) int32() int { return int(int32(s.unsigned(4))) }

func (s *stream) uvarint() uint64 {
	value, size := binary.Uvarint(s.rest)
	if size <= 0 || value >= 1<<32 {
		s.failf("damaged tables: a number is malformed")
	}
	if s.bytes(uint64(size)) == nil {
		return 0
	}
	return value
}

func (s *stream) cString() string { return string(s.bytes(uint64(bytes.IndexByte(s.rest, 0)))) }
