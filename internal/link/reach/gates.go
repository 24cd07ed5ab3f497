// Gates: references that a program follows only if it links something else too.
//
// The runtime declares them, in runtime/link/gate.go. The linker has a few more: for reflect's
// method values, for the code that formats one kind of value, and for the growth of stacks.

package reach

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

var le = binary.LittleEndian

type gate struct {
	keys    []*object.Symbol
	isOpen  bool
	spared  map[*object.Package]bool // the tools that reach none of its keys, and so skip before and after
	waiting []waiter

	// Each of these may be nil.
	flag          *object.Symbol // a variable that says whether the gate is open
	before, after *object.Symbol // functions to run before and after the package initialisers
}

// A waiter is a symbol that would be live but for its gate.
type waiter struct {
	symbol *object.Symbol
	why    cause
}

type gates struct {
	ofRuntime    []*gate
	methodValues gate
	stackGrowth  gate
	ofKind       [reflect.UnsafePointer + 1]gate
	holding      map[*object.Symbol][]*gate
}

// hold reports whether a symbol has a gate that is still closed, and has it wait there if so.
func (all *gates) hold(symbol *object.Symbol, why cause) bool {
	i := slices.IndexFunc(all.holding[symbol], func(g *gate) bool { return !g.isOpen })
	if i >= 0 {
		g := all.holding[symbol][i]
		g.waiting = append(g.waiting, waiter{symbol, why})
	}
	return i >= 0
}

func (s *Search) putBehind(g *gate, held *object.Symbol) {
	if held != nil && !s.Unpruned {
		s.gates.holding[held] = append(s.gates.holding[held], g)
		held.Marks |= gated
	}
}

func (s *Search) findGates() {
	s.gates.holding = map[*object.Symbol][]*gate{}
	for _, name := range known.MethodValueCode {
		s.putBehind(&s.gates.methodValues, s.program.Func(name))
	}
	for kind, name := range known.CodeForKind {
		s.putBehind(&s.gates.ofKind[kind], s.program.Func(name))
	}
	s.putBehind(&s.gates.stackGrowth, s.program.Func(known.NewStack))
	table := s.program.Lookup(known.Gates, object.ABI0)
	defer table.Def.File.Blame()
	entry := table.Def.Type().Elem()
	fields := entry.Offsets()
	for at := 0; at < table.Size; at += entry.Size() {
		field := func(name string) *object.Symbol { return functionOrVariable(table.TargetAt(at + fields[name])) }
		g := &gate{keys: elements(field("keys")), flag: field("flag"), before: field("before"), after: field("after")}
		s.gates.ofRuntime = append(s.gates.ofRuntime, g)
		for _, held := range elements(field("holds")) {
			s.putBehind(g, held)
		}
	}
}

// elements returns the functions and variables that an array of interfaces points to.
func elements(array *object.Symbol) (list []*object.Symbol) {
	const interfaceSize, dataField = 16, 8
	for at := dataField; array != nil && at < array.Size; at += interfaceSize {
		list = append(list, functionOrVariable(array.TargetAt(at)))
	}
	return list
}

// functionOrVariable looks through a function value, which is a word with the address of the code.
func functionOrVariable(symbol *object.Symbol) *object.Symbol {
	if symbol != nil && strings.HasSuffix(symbol.Name, "·f") {
		return symbol.TargetAt(0)
	}
	return symbol
}

// noteOwnSyscall turns a key if a module's assembly may call the kernel by itself. Two bytes that only look like the instruction do no harm.
func (s *Search) noteOwnSyscall(function *object.Symbol) {
	if makesOwnSyscall(function) {
		s.program.Lookup(known.OwnSyscalls, object.ABI0).Marks |= usedOutsideRuntime
	}
}

func makesOwnSyscall(function *object.Symbol) bool {
	return function.Kind == object.Code && function.Def.File.IsModuleAssembly() && bytes.Contains(function.Data, []byte{0x0f, 0x05})
}

func (s *Search) isKeyInUse(key *object.Symbol) bool {
	if key.Kind != object.Code {
		return key.Marks&usedOutsideRuntime != 0
	}
	return key.Live || isLive(s.program.Lookup(key.Name, object.ABI0)) // which is the one that assembly calls
}

func (s *Search) openGates() {
	if s.facts.listsMethods {
		s.open(&s.gates.methodValues, "reflect can make method values", nil)
	}
	if s.facts.constructs {
		s.open(&s.gates.ofKind[reflect.Map], "reflect can make types of maps", nil)
	}
	for _, g := range s.gates.ofRuntime {
		if g.isOpen {
			continue
		}
		if i := slices.IndexFunc(g.keys, s.isKeyInUse); i >= 0 {
			s.open(g, "%s opens its gate", g.keys[i])
			for _, start := range []*object.Symbol{g.before, g.after} {
				s.reach(start, present, cause{from: g.keys[i], note: "its gate has this run at start"})
			}
		}
	}
}

// noteKind is told of each type that is boxed. No value of another type gets to reflect or fmt.
func (s *Search) noteKind(t *object.Symbol, kind reflect.Kind) {
	const note = "a value can have the type %s"
	switch kind {
	case reflect.Complex64, reflect.Complex128:
		s.open(&s.gates.ofKind[reflect.Complex128], note, t)
		fallthrough
	case reflect.Float32, reflect.Float64:
		s.open(&s.gates.ofKind[reflect.Float64], note, t)
	case reflect.Map:
		s.open(&s.gates.ofKind[kind], note, t)
	}
}

func (s *Search) open(g *gate, note string, key *object.Symbol) {
	g.isOpen = true
	for _, w := range g.waiting {
		s.reach(w.symbol, present, cause{from: w.why.from, note: note, subject: key})
	}
	g.waiting = nil
}

// closeGates tells the runtime which of its parts are left out.
func (s *Search) closeGates() {
	for _, g := range s.gates.ofRuntime {
		if g.flag != nil && !s.Unpruned {
			if g.flag.Marks |= isFlag; !g.isOpen {
				g.flag.Data = nil
			}
		}
	}
}

func decideFlag(variable *object.Symbol) (isZero, decided bool) {
	return len(variable.Data) == 0, variable.Marks&isFlag != 0
}

// LetStacksGrow links the code that moves a stack. Until then the search takes it that none will overflow.
func (s *Search) LetStacksGrow() {
	s.open(&s.gates.stackGrowth, "a stack may have to grow", nil)
	s.Keep(nil, nil)
}
