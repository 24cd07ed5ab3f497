// Copying the symbols into the image, and filling in their references.

package link

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/tables"
)

func (l *linker) relocate() error {
	l.writable.bytes = make([]byte, l.fileVariablesEnd-l.writable.addr)
	l.executable.bytes = make([]byte, l.constantsEnd-l.executable.addr)
	parallel.All(l.live, func(s *object.Symbol) {
		if len(s.Data) > 0 || len(s.Relocs()) > 0 && s.Size > 0 {
			l.emit(s, l.bytesAt(s.Addr, s.Size))
		}
	})
	return nil
}

func canRelocate(r object.Reloc) bool {
	switch r.Kind {
	case object.Address:
		return r.Width == 4 || r.Width == 8
	case object.Offset, object.Method, object.Call, object.Relative, object.ThreadLocal:
		return r.Width == 4
	}
	return false
}

// goroutineSlot is where the current goroutine is kept, relative to the thread's FS register.
const goroutineSlot = -8

// emit writes a symbol's final bytes.
func (l *linker) emit(s *object.Symbol, out []byte) {
	copy(out, s.Data)
	if s.Kind == object.Code {
		s.Data = out
	}
	for _, r := range s.Relocs() {
		if r.Width == 0 {
			continue
		}
		value := r.Addend
		if r.Target != nil {
			value = int64(r.Target.AddrAt(int(r.Addend)))
		}
		switch r.Kind {
		case object.Offset, object.Method:
			value -= int64(l.executable.addr)
		case object.Call, object.Relative:
			value -= int64(s.Addr) + int64(r.At) + int64(r.Width)
		case object.ThreadLocal:
			value = r.Addend + goroutineSlot
		}
		if r.Width == 8 {
			le.PutUint64(out[r.At:], uint64(value))
		} else if le.PutUint32(out[r.At:], uint32(value)); value != int64(int32(value)) {
			panic(&object.Damage{Package: s.Def.File.Package, Cause: fmt.Errorf("a reference in %s is out of range", s.Name)})
		}
	}
}

// readAhead is how far package table may load beyond a table's end.
const readAhead = 8

func (l *linker) describeFunctions() error {
	profiler := l.program.Func(known.CPUProfiler)
	l.functions = tables.Describe(l.code, &l.names, tables.Options{Strip: l.Strip, Debug: l.Debug, EveryPosition: profiler != nil && profiler.Live})
	return nil
}

func (l *linker) addTables() error {
	l.tables = tables.Build(&tables.Input{
		Program: l.program, Variables: l.variables, Code: l.code, Constants: l.constants, Functions: l.functions,
		Inits: l.search.Inits(l.program.Package("main")), Start: l.constantsEnd,
	})
	if end := l.tablesEnd(); -end%pageSize < readAhead {
		l.tables.Append(tables.Part{Name: "alignment", Bytes: make([]byte, readAhead)})
	}
	if l.tablesEnd() >= addressEnd {
		return errTooLarge
	}
	return nil
}

// attachTables stores their addresses in the variables through which the runtime finds them.
//
// With them goes a hash of the code, data, names and lines, which are the same in every Mode. A stripped
// program prints it when it crashes, so that mote symbolize can tell that it has the right executable.
func (l *linker) attachTables() error {
	identity := sha256.Sum256(slices.Concat(l.imageSum, l.tables.Digest))
	l.tables.Values[known.BuildID] = le.Uint64(identity[:])
	for name, value := range l.tables.Values {
		if v := tables.Variable(l.program, name); v != nil {
			copy(l.bytesAt(v.Addr, v.Size), le.AppendUint64(nil, value))
		}
	}
	return nil
}

func (l *linker) tablesEnd() uint64 { return l.constantsEnd + l.tables.Size }

func (l *linker) hashImage() error {
	h := sha256.New()
	h.Write(l.executable.bytes)
	h.Write(l.writable.bytes)
	l.imageSum = h.Sum(nil)
	return nil
}
