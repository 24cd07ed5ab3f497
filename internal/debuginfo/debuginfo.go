// Package debuginfo answers questions about a program built with -debug: where its source is,
// how the runtime's structures are laid out, and what the runtime's constants are called.
//
// So the tools that look into a running program repeat nothing that the runtime declares.
package debuginfo

import (
	"debug/dwarf"
	"fmt"
	"os"
	"sort"
	"strings"
	"unicode"

	"github.com/mote/mote"
	"github.com/mote/mote/internal/goroot"
	"github.com/mote/mote/internal/link/funcs"
	"github.com/mote/mote/internal/linked"
)

// A Program is an executable with its symbols and DWARF.
type Program struct {
	*linked.Binary
	dwarf     *dwarf.Data
	structs   map[string]dwarf.Offset
	constants map[constant]string
}

type constant struct {
	typ   string
	value uint64
}

const vendored = "vendor/" + goroot.SubsystemPrefix

// Open reads an executable.
func Open(path string) (*Program, error) {
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	p := &Program{structs: map[string]dwarf.Offset{}, constants: map[constant]string{}}
	if p.Binary, err = linked.Parse(file); err == nil {
		err = p.readDWARF()
	}
	if err != nil {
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
		if name, ours := strings.CutPrefix(name, "runtime."); ours && entry.Tag == dwarf.TagStructType {
			p.structs[name] = entry.Offset
		} else if ours && entry.Tag == dwarf.TagConstant {
			offset, _ := entry.Val(dwarf.AttrType).(dwarf.Offset)
			value, _ := entry.Val(dwarf.AttrConstValue).(int64)
			if typ, err := p.dwarf.Type(offset); err == nil {
				p.constants[constant{typ.Common().Name, uint64(value)}] = name
			}
		}
	}
}

// Field finds a field of one of the runtime's structures by its path, such as "g.sched.sp".
func (p *Program) Field(path string) (offset uint64, size int, err error) {
	names := strings.Split(path, ".")
	var typ dwarf.Type
	if at, ok := p.structs[names[0]]; ok {
		typ, _ = p.dwarf.Type(at)
	}
	for _, name := range names[1:] {
		field := fieldOf(typ, name)
		if field == nil {
			return 0, 0, fmt.Errorf("the runtime has no field %s", path)
		}
		offset, typ = offset+uint64(field.ByteOffset), field.Type
	}
	return offset, int(typ.Size()), nil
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
func (p *Program) Status(value uint64) string { return p.constantName("runtime.gStatus", value) }

// WaitReason says why a goroutine is parked, as in "chan receive".
func (p *Program) WaitReason(value uint64) string {
	var words strings.Builder
	last := 'A'
	for _, r := range strings.TrimPrefix(p.constantName("runtime.waitReason", value), "wait") {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
		last = r
	}
	return words.String()
}

func (p *Program) constantName(typ string, value uint64) string {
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
	return strings.TrimPrefix(strings.TrimSuffix(p.Symbols[i].Name, ".abi0"), vendored), p.Symbols[i].Value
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
}

// CallsAt returns the function that holds pc, after those inlined there, innermost first.
func (p *Program) CallsAt(pc uint64) (calls []Call) {
	f := p.FuncAt(pc)
	for offset := 0; f != nil; {
		if calls == nil {
			offset = int(pc - f.Entry)
		}
		call := Call{f.Name, fmt.Sprintf("%s:%d", sourcePath(f.FileAt(offset)), f.Line.At(offset))}
		inline := f.InlineAt(offset)
		if inline == nil {
			f = nil
		} else {
			call.Function, offset = inline.Name, inline.Call
		}
		call.Function = strings.TrimPrefix(call.Function, vendored)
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
