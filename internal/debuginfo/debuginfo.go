// Package debuginfo answers questions about a program built with -debug: where its source is,
// how the runtime's structures are laid out, and what the runtime's constants are called.
//
// So the tools that look into a running program repeat nothing that the runtime declares.
package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"os"
	"path"
	"sort"
	"strings"
	"unicode"

	"github.com/mote/mote"
	"github.com/mote/mote/internal/goroot"
	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/linked"
)

// A Program is an executable with its symbols and DWARF.
type Program struct {
	*linked.Binary
	dwarf     *dwarf.Data
	types     map[string]dwarf.Offset // of the runtime's structures and variables, by the names that Field takes
	constants map[constant]string
	values    map[string]uint64 // of the constants, by name
}

type constant struct {
	typ   string
	value uint64
}

// Open reads an executable.
func Open(path string) (*Program, error) {
	binary, err := linked.Open(path)
	if err != nil {
		return nil, err
	}
	p := &Program{Binary: binary, types: map[string]dwarf.Offset{}, constants: map[constant]string{}, values: map[string]uint64{}}
	if err := p.readDWARF(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (p *Program) readDWARF() (err error) {
	if p.dwarf, err = p.ELF.DWARF(); err != nil {
		return err
	}
	for r := p.dwarf.Reader(); ; {
		entry, err := r.Next()
		if entry == nil {
			return err
		}
		if entry.Tag == dwarf.TagCompileUnit {
			continue
		}
		r.SkipChildren()
		name, _ := entry.Val(dwarf.AttrName).(string)
		offset, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
		switch name, ours := shortName(name); {
		case !ours:
		case entry.Tag == dwarf.TagStructType:
			p.types[name] = entry.Offset
		case entry.Tag == dwarf.TagVariable:
			p.types[name] = offset
		case entry.Tag == dwarf.TagConstant:
			value, _ := entry.Val(dwarf.AttrConstValue).(int64)
			p.values[name] = uint64(value)
			if typ, err := p.dwarf.Type(offset); err == nil {
				p.constants[constant{typ.Common().Name, uint64(value)}] = name
			}
		}
	}
}

// shortName gives "g" for a name in package runtime, and "heap/block" for one in a package of its own.
func shortName(name string) (short string, ours bool) {
	if rest, ok := strings.CutPrefix(name, known.Subsystems); ok {
		return strings.Replace(path.Base(rest), ".", "/", 1), true
	}
	return strings.CutPrefix(name, "runtime.")
}

// Field finds a part of one of the runtime's structures or variables by its path, such as "g.sched.sp" or "heap/block.marks".
func (p *Program) Field(path string) (offset uint64, size int, err error) {
	names := strings.Split(path, ".")
	var typ dwarf.Type
	if at, ok := p.types[names[0]]; ok {
		typ, _ = p.dwarf.Type(at)
	}
	if typ == nil {
		return 0, 0, missing(path)
	}
	for _, name := range names[1:] {
		field := fieldOf(typ, name)
		if field == nil {
			return 0, 0, missing(path)
		}
		offset, typ = offset+uint64(field.ByteOffset), field.Type
	}
	return offset, int(typ.Size()), nil
}

// Constant returns the value of one of the runtime's, such as "heap/chunkPages".
func (p *Program) Constant(name string) (uint64, error) {
	value, ok := p.values[name]
	if !ok {
		return 0, missing(name)
	}
	return value, nil
}

func missing(name string) error {
	return fmt.Errorf("the program's runtime has no %s; build it with this version of mote", name)
}

func fieldOf(typ dwarf.Type, name string) *dwarf.StructField {
	switch typ := typ.(type) {
	case *dwarf.TypedefType:
		return fieldOf(typ.Type, name)
	case *dwarf.StructType:
		for _, field := range typ.Field {
			if field.Name == name {
				return field
			}
		}
	}
	return nil
}

// Status names a goroutine's status, as in "_Grunning".
func (p *Program) Status(value uint64) string { return p.ConstantName("runtime.gStatus", value) }

// WaitReason says why a goroutine is parked, as in "chan receive".
func (p *Program) WaitReason(value uint64) string {
	var words strings.Builder
	last := 'A'
	for _, r := range strings.TrimPrefix(p.ConstantName("runtime.waitReason", value), "wait") {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
		last = r
	}
	return words.String()
}

// ConstantName names a value of one of the runtime's types, or else gives the number.
func (p *Program) ConstantName(typ string, value uint64) string {
	if name, ok := p.constants[constant{typ, value}]; ok {
		return name
	}
	return fmt.Sprint(value)
}

// Address returns that of a variable or function, or 0 if it is not linked.
func (p *Program) Address(name string) uint64 {
	s, ok := p.Symbol(name)
	if !ok {
		s, _ = p.Symbol(name + ".abi0")
	}
	return s.Value
}

// SymbolAt returns the name and start of the symbol that holds an address, or "" and 0.
func (p *Program) SymbolAt(addr uint64) (name string, start uint64) {
	i := sort.Search(len(p.Symbols), func(i int) bool { return p.Symbols[i].Value > addr }) - 1
	for i >= 0 && p.Symbols[i].Size == 0 { // these mark the bounds of sections
		i--
	}
	if i < 0 || addr-p.Symbols[i].Value >= p.Symbols[i].Size {
		return "", 0
	}
	return strings.TrimPrefix(strings.TrimSuffix(p.Symbols[i].Name, ".abi0"), known.Subsystems), p.Symbols[i].Value
}

// Started names the function that a goroutine with the given first instruction runs, past the compiler's wrapper.
func (p *Program) Started(pc uint64) string {
	if f := p.FuncAt(pc); f != nil && f.Wrapped != 0 {
		pc = f.Wrapped
	} else if f != nil && f.Wrapper && len(f.Inlines) > 0 { // it is inlined there, and has no code of its own
		return f.Inlines[0].Name
	}
	name, _ := p.SymbolAt(pc)
	return funcs.ShortName(name)
}

// InitPackage returns the import path of the package that an initialiser belongs to.
func (p *Program) InitPackage(pc uint64) string {
	name, _ := p.SymbolAt(pc)
	folder := strings.LastIndexByte(name, '/') + 1
	last, _, _ := strings.Cut(name[folder:], ".")
	return name[:folder] + strings.ReplaceAll(last, "%2e", ".")
}

// A Call is a place in the source.
type Call struct {
	Function string
	Position string // file:line

	inRuntime bool
}

// InRuntime reports whether the function is the runtime's.
func (c Call) InRuntime() bool { return c.inRuntime }

// CallsAt returns the function that holds pc, after those inlined there, innermost first.
func (p *Program) CallsAt(pc uint64) (calls []Call) {
	f := p.FuncAt(pc)
	for offset := 0; f != nil; {
		if calls == nil {
			offset = int(pc - f.Entry)
		}
		call := Call{f.Name, fmt.Sprintf("%s:%d", sourcePath(f.FileAt(offset)), f.Line.At(offset)), false}
		inline := f.InlineAt(offset)
		if inline == nil {
			f = nil
		} else {
			call.Function, offset = inline.Name, inline.Call
		}
		call.inRuntime = known.NamedInRuntime(call.Function)
		call.Function = strings.TrimPrefix(call.Function, known.Subsystems)
		calls = append(calls, call)
	}
	return calls
}

// sourcePath names the runtime's files as in mote's checkout, and the user's from the current directory.
func sourcePath(file string) string {
	if dir, err := os.Getwd(); err == nil && strings.HasPrefix(file, dir+"/") {
		return file[len(dir)+1:]
	}
	if i := strings.LastIndex(file, "/src/"); i >= 0 {
		file = file[i+len("/src/"):]
	}
	return goroot.Origin(mote.Tree, file)
}
