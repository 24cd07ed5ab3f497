// What is in a built file, and what is not.

package tests

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
	"golang.org/x/arch/x86/x86asm"
)

var debugBuild = harness.Mote.With("-debug")

func openELF(t *testing.T, path string) *elf.File {
	t.Helper()
	file, err := elf.Open(path)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

func TestStaticExecutable(t *testing.T) {
	for _, toolchain := range []harness.Toolchain{harness.Mote, debugBuild, harness.Mote.With("-strip")} {
		file := openELF(t, build(t, toolchain, "./examples/args"))
		if file.Type != elf.ET_EXEC || file.Machine != elf.EM_X86_64 || file.SectionByType(elf.SHT_DYNAMIC) != nil {
			t.Errorf("%v: not a static amd64 executable: %+v", toolchain.Flags, file.FileHeader)
		}
		for _, segment := range file.Progs {
			writableCode := segment.Flags&elf.PF_W != 0 && segment.Flags&elf.PF_X != 0
			if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC || writableCode {
				t.Errorf("%v: has the segment %v, %v", toolchain.Flags, segment.Type, segment.Flags)
			}
		}
		symbols, _ := file.Symbols()
		for _, s := range symbols { // perf would give such a name to the code at that offset in the file
			if elf.ST_TYPE(s.Info) == elf.STT_OBJECT && s.Size > 0 && file.Sections[s.Section].Type == elf.SHT_NOBITS {
				t.Fatalf("%s is an object with no bytes in the file", s.Name)
			}
		}
		_, noDWARF := file.DWARF()
		if debug := slices.Contains(toolchain.Flags, "-debug"); (len(symbols) > 0) != debug || (noDWARF == nil) != debug {
			t.Errorf("%v: %d symbols, and of DWARF: %v", toolchain.Flags, len(symbols), noDWARF)
		}
	}
}

func instructionAt(t *testing.T, file *elf.File, address uint64) x86asm.Inst {
	t.Helper()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 && address-segment.Vaddr < segment.Filesz {
			code := make([]byte, 15)
			n, _ := segment.ReadAt(code, int64(address-segment.Vaddr))
			instruction, err := x86asm.Decode(code[:n], 64)
			must(t, err)
			return instruction
		}
	}
	t.Fatalf("%#x is not in an executable segment", address)
	panic("unreachable")
}

func TestEntryInstructions(t *testing.T) {
	file := openELF(t, build(t, harness.Mote, "./examples/hello"))
	address := file.Entry
	for _, want := range []string{"mov rdi, qword ptr [rsp]", "lea rsi, ptr [rsp+0x8]", "jmp ."} {
		instruction := instructionAt(t, file, address)
		if got := x86asm.IntelSyntax(instruction, 0, nil); !strings.HasPrefix(got, want) {
			t.Fatalf("at %#x: %q, want %q", address, got, want)
		}
		address += uint64(instruction.Len)
		if offset, jumps := instruction.Args[0].(x86asm.Rel); jumps {
			address += uint64(offset)
		}
	}
	// The -debug twin has the same addresses, and names for them.
	if name := functions(t, "./examples/hello")[address]; !strings.HasPrefix(name, "runtime.rt0_go") {
		t.Errorf("the entry jumps to %q at %#x", name, address)
	}
}

// functions returns the names of a program's functions by address.
func functions(t *testing.T, pkg string) map[uint64]string {
	t.Helper()
	symbols, err := openELF(t, build(t, debugBuild, pkg)).Symbols()
	must(t, err)
	names := map[uint64]string{}
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Size > 0 {
			names[symbol.Value] = symbol.Name
		}
	}
	return names
}

func linked(functions map[uint64]string, pattern *regexp.Regexp) (matches []string) {
	for _, name := range functions {
		if pattern.MatchString(name) {
			matches = append(matches, name)
		}
	}
	slices.Sort(matches)
	return matches
}

func TestPayOnlyForWhatIsUsed(t *testing.T) {
	hello := functions(t, "./examples/hello")
	everything := functions(t, "./tests/testdata/system")
	for subsystem, names := range map[string]string{
		"allocator":  `runtime\.(mallocgc|newobject)|runtime/gc/heap\.`,
		"collector":  `runtime\.GC$|runtime/gc/heap\..*([Mm]ark|[Ss]weep)`,
		"threads":    `(?i)(runtime|linux)\.(clone|newm$|asyncPreempt)`,
		"channels":   `runtime\.(chansend|chanrecv|selectgo)`,
		"timers":     `(?i)timer|^time\.`,
		"poller":     `(?i)epoll|netpoll|runtime_poll`,
		"os/signal":  `signal_(enable|recv)`,
		"finalizers": `(?i)finalizer|cleanup`,
	} {
		pattern := regexp.MustCompile(names)
		if len(linked(everything, pattern)) == 0 {
			t.Errorf("%s: %s matches nothing even in a program that uses it", subsystem, pattern)
		}
		if found := linked(hello, pattern); len(found) > 0 {
			t.Errorf("hello links the %s: %v", subsystem, found)
		}
	}
}

func TestSmallerThanStock(t *testing.T) {
	size := func(toolchain harness.Toolchain) int64 {
		info, err := os.Stat(build(t, toolchain, "./examples/args"))
		must(t, err)
		return info.Size()
	}
	if ours, stock := size(harness.Mote), size(harness.Stock.With("-strip")); ours*100 > stock*40 {
		t.Errorf("args takes %d bytes, over 40%% of stock's %d", ours, stock)
	}
}

// The compiler does not know that the subsystem packages are runtime code, so nothing else stops them from
// calling the allocator that they implement, or from relying on an initialiser that runs after them.
func TestSubsystemsNeitherAllocateNorInitialise(t *testing.T) {
	const prefix = "github.com/mote/mote/runtime/"
	allocates := regexp.MustCompile(`CALL\truntime\.(newobject|malloc|make|grow|moveSlice|map|convT|concat|slice\w+tostring|stringtoslice|intstring|newproc|deferproc\()`)
	initialises := regexp.MustCompile(`\.init(\.\d+)? STEXT.* size=([2-9]|1\d)`) // an empty one is never called

	list, err := harness.Stock.Output(harness.Root(), "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./runtime/...")
	must(t, err)
	for line := range strings.Lines(list) {
		words := strings.Fields(line)
		t.Run(filepath.Base(words[0]), func(t *testing.T) {
			for _, imported := range words[1:] {
				if !strings.HasPrefix(imported, prefix) && !slices.Contains([]string{"unsafe", "math/bits", "sync/atomic"}, imported) {
					t.Errorf("imports %s", imported)
				}
			}
			cmd, err := harness.Stock.Command("build", "-gcflags=-S", words[0])
			must(t, err)
			assembly := run(cmd)
			if !assembly.OK() || !strings.Contains(assembly.Stderr, words[0]) {
				t.Fatalf("no listing: %.1000v", assembly)
			}
			for line := range strings.Lines(assembly.Stderr) {
				if allocates.MatchString(line) || initialises.MatchString(line) {
					t.Error(strings.TrimSpace(line))
				}
			}
		})
	}
	if list == "" {
		t.Fatal("found no subsystem packages")
	}
}
