// Code that the linker keeps, but that cannot run. The tables take its place in the file.
//
// The linker follows every reference. We know of a few that a program never follows unless it also
// links something else, and cut those. A function is dead if only cut references lead to it.
// References are found by their bytes, with no decoding: a false match keeps code, and none is missed.

package pack

import (
	"debug/elf"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/mote/mote/internal/linked"
)

// A cut says when references to a function are never followed. One that does not fit the program does nothing.
type cut struct {
	to, file string // the file tells apart closures, which have only numbers
	from     string // the function that holds the references, or "" for all of them
	unless   func(*linked.Binary) bool
}

var cuts = []cut{
	// Only Value.Method makes method values, yet all that handles a Value links the code to call them.
	{to: "reflect.makeMethodValue", file: "makefunc.go", unless: links("reflect.Value.Method")},
	{to: "reflect.callMethod", file: "value.go", unless: links("reflect.Value.Method")},

	// An initialiser wraps each of these with sync.OnceFunc or OnceValue, and stores that in a variable.
	{to: "syscall.init.func1", file: "env_unix.go", unless: reads("syscall.copyenv")},
	{to: "os.checkPidfd", file: "pidfd_linux.go", unless: reads("os.checkPidfdOnce")},
	{to: "internal/poll.init.func1", file: "copy_file_range_linux.go", unless: reads("internal/poll.supportCopyFileRange")},

	{to: "runtime.initCPU", file: "lang_cpu.go", from: "runtime.schedinit", unless: readsCPUFeatures},
}

// onlyCalledDirectly is a package that never puts its values in interfaces. The linker
// still lists every method of theirs that it keeps.
const onlyCalledDirectly = "internal/runtime/maps."

// links tests for a function, on its own or inlined.
func links(name string) func(*linked.Binary) bool {
	return func(b *linked.Binary) bool {
		return slices.ContainsFunc(b.Funcs, func(f linked.Func) bool { return f.Name == name || f.HasInlined(name) })
	}
}

// reads tests whether code other than its package's initialiser may use a variable, which is not exported.
func reads(name string) func(*linked.Binary) bool {
	initialiser := name[:strings.LastIndexByte(name, '.')] + ".init"
	return func(b *linked.Binary) bool {
		v, known := b.Symbol(name)
		used := !known
		for i := 0; i < len(b.Funcs) && !used; i++ {
			if f := &b.Funcs[i]; f.Name != initialiser {
				// An instruction may have a constant of up to four bytes after the address.
				eachAddressInCode(f, func(addr uint64) { used = used || addr+4-v.Value < v.Size+4 })
			}
		}
		return used
	}
}

// eachAddressInCode takes every four bytes for an address: absolute, and relative to their end if
// the byte before them allows that.
func eachAddressInCode(f *linked.Func, visit func(addr uint64)) {
	for i := 1; i+4 <= len(f.Code); i++ {
		word := binary.LittleEndian.Uint32(f.Code[i:])
		if visit(uint64(word)); precedesDistance(f.Code[i-1]) {
			visit(f.Entry + uint64(i+4+int(int32(word))))
		}
	}
}

// precedesDistance knows the last opcode byte of CALL, JMP and the conditional jumps, and a PC-relative operand's ModRM.
func precedesDistance(b byte) bool { return b == 0xe8 || b == jump || b&0xf0 == 0x80 || b&0xc7 == 0x05 }

// eachAddressInData does the same for constants and variables. Types list their methods as offsets into the code.
func eachAddressInData(b *linked.Binary, visit, visitMethod func(addr uint64)) {
	for _, s := range b.Loaded {
		if s.Flags&elf.SHF_EXECINSTR != 0 || slices.Contains(replaced, s.Name) {
			continue
		}
		for i, data := 0, b.Contents(s); i+4 <= len(data); i++ {
			word := uint64(binary.LittleEndian.Uint32(data[i:]))
			if visit(word); (s.Addr+uint64(i))%4 == 0 {
				visitMethod(b.Loaded[0].Addr + word)
			}
		}
	}
}

// deadCode describes the functions that cannot run.
type deadCode struct {
	funcs map[*linked.Func]bool
	doors []*linked.Func // those to which live code still refers
}

// DeadFuncs returns the functions that have neither code nor a full record, unless packed with Debug.
func DeadFuncs(b *linked.Binary) map[*linked.Func]bool { return findDeadCode(b, cuts).funcs }

func findDeadCode(b *linked.Binary, cuts []cut) deadCode {
	cutFrom := map[*linked.Func]string{}
	var doors []*linked.Func
	for _, c := range cuts {
		i := slices.IndexFunc(b.Funcs, func(f linked.Func) bool { return f.Name == c.to && path.Base(f.FileAt(0)) == c.file })
		if i >= 0 && b.Funcs[i].Size >= jumpSize && !c.unless(b) {
			cutFrom[&b.Funcs[i]], doors = c.from, append(doors, &b.Funcs[i])
		}
	}
	if len(doors) == 0 {
		return deadCode{}
	}

	// Suspect all that lies behind the cuts, then clear what anything else leads to.
	suspects := suspectsBehind(b, doors)
	var acquit func(from string, addr uint64)
	follow := func(f *linked.Func) { eachAddressInCode(f, func(addr uint64) { acquit(f.Name, addr) }) }
	acquit = func(from string, addr uint64) {
		if addr-b.Loaded[0].Addr >= b.Loaded[0].Size {
			return // most are no address at all
		}
		f := suspects[addr]
		if holder, isCut := cutFrom[f]; f != nil && !(isCut && (holder == "" || holder == from)) {
			delete(suspects, addr)
			follow(f)
		}
	}
	eachAddressInData(b, func(addr uint64) { acquit("", addr) }, func(addr uint64) {
		if f := suspects[addr]; f != nil && !strings.HasPrefix(f.Name, onlyCalledDirectly) {
			acquit("", addr)
		}
	})
	for i := range b.Funcs {
		if f := &b.Funcs[i]; suspects[f.Entry] == nil {
			follow(f)
		}
	}

	dead := deadCode{funcs: map[*linked.Func]bool{}}
	for _, f := range suspects {
		dead.funcs[f] = true
	}
	dead.doors = slices.DeleteFunc(doors, func(f *linked.Func) bool { return !dead.funcs[f] })
	return dead
}

// suspectsBehind returns, by entry point, some functions and all that they lead to. It leaves
// out assembly, which alone can be entered in the middle, or by the kernel.
func suspectsBehind(b *linked.Binary, doors []*linked.Func) map[uint64]*linked.Func {
	suspects := map[uint64]*linked.Func{}
	var visit func(addr uint64)
	visit = func(addr uint64) {
		if addr-b.Loaded[0].Addr >= b.Loaded[0].Size {
			return
		}
		if f := b.FuncAt(addr); f != nil && f.Entry == addr && !f.Assembly && suspects[addr] == nil {
			suspects[addr] = f
			eachAddressInCode(f, visit)
		}
	}
	for _, f := range doors {
		visit(f.Entry)
	}
	return suspects
}

// The opcode and length of a JMP with a 32-bit distance.
const jump, jumpSize = 0xe9, 5

// seal makes each door a jump to a fatal error, so that a cut that is wrong cannot execute a table.
func (d deadCode) seal(t *tables) {
	trap, _ := t.Symbol("runtime.unreachableMethod")
	for _, f := range d.doors {
		t.values[f.Entry] = binary.LittleEndian.AppendUint32([]byte{jump}, uint32(trap.Value-f.Entry-jumpSize))
	}
}

// gaps returns the file offsets of the dead code.
func (d deadCode) gaps(b *linked.Binary, l *layout) (gaps []gap) {
	for i := range b.Funcs {
		f := &b.Funcs[i]
		start, ok := l.offsetOf(f.Entry, uint64(f.Size))
		if !ok || !d.funcs[f] {
			continue
		}
		end := start + uint64(f.Size)
		if slices.Contains(d.doors, f) {
			start += jumpSize
		}
		if n := len(gaps); n > 0 && gaps[n-1].end == start {
			gaps[n-1].end = end
		} else {
			gaps = append(gaps, gap{start, end})
		}
	}
	return gaps
}
