// Gates: references that a program follows only if it links something else too.
//
// The runtime declares its own (see runtime/link/gate.go). Those of the standard library are listed here,
// and one that does not fit a Go release does nothing.

package prune

import (
	"slices"
	"strings"

	"github.com/mote/mote/internal/goroot"
	"github.com/mote/mote/internal/object"
)

// pureInits are package initialisers that do nothing but set their package's variables.
var pureInits = []string{
	"errors.init", "internal/bytealg.init.0", "internal/poll.init", "io/fs.init", "iter.init",
	"math.init", "reflect.init", "time.init", "unicode.init",
}

// onceVariables hold the result of sync.OnceFunc or the like, and no initialiser reads them.
var onceVariables = []string{
	"hash/crc32.castagnoliInitOnce", "hash/crc32.ieeeInitOnce", "html.entityMaps", "internal/poll.supportCopyFileRange",
	"net.readProtocolsOnce", "net/mail.dateLayouts", "os.checkPidfdOnce", "syscall.copyenv",
}

// All that handles a reflect.Value links these, though only Value.Method makes the values that need them.
var methodValueFuncs = []string{"reflect.makeMethodValue", "reflect.callMethod"}

type gate struct {
	opens   func() bool
	isOpen  bool
	waiting []*object.Symbol
	flag    *object.Symbol // a variable of the runtime that says whether it is open, or nil
}

// holds reports whether there is a closed gate, and has the symbol wait there if so.
func (g *gate) holds(symbol *object.Symbol) bool {
	if g == nil || g.isOpen {
		return false
	}
	g.waiting = append(g.waiting, symbol)
	return true
}

type gates struct {
	all      []*gate
	ofSymbol map[*object.Symbol]*gate // every reference to it waits
	ofReloc  map[*object.Reloc]*gate
}

func (s *search) addGate(opens func() bool, held ...*object.Symbol) *gate {
	g := &gate{opens: opens}
	s.gates.all = append(s.gates.all, g)
	for _, symbol := range held {
		s.gates.ofSymbol[symbol] = g
	}
	return g
}

func (s *search) findGates() {
	s.gates = gates{ofSymbol: map[*object.Symbol]*gate{}, ofReloc: map[*object.Reloc]*gate{}}
	for _, name := range pureInits {
		s.gateInit(name)
	}
	for _, name := range onceVariables {
		s.gateOnce(name)
	}
	for _, name := range methodValueFuncs {
		s.addGate(func() bool { return s.facts.listsMethods }, s.function(name))
	}
	s.readRuntimeGates()
}

// gateInit leaves an initialiser out until something of its package that it mentions is live.
func (s *search) gateInit(name string) {
	init, prefix := s.function(name), name[:strings.Index(name, ".init")+1]
	if init == nil || s.program.Has("internal/coverage/cfile") { // with -cover, it also registers the package
		return
	}
	s.addGate(func() bool {
		return slices.ContainsFunc(init.Relocs, func(r object.Reloc) bool {
			return s.isLive(r.Target()) && hasPrefix(r.Target(), prefix)
		})
	}, init)
}

// gateOnce holds back the functions that an initialiser wraps just before it stores the variable.
// It goes back from the store, past the making of the wrapper, to the first thing that belongs to another statement.
func (s *search) gateOnce(name string) {
	variable, initName := s.program.Lookup(name, object.ABI0), name[:strings.LastIndex(name, ".")]+".init"
	init := s.function(initName)
	if variable == nil || init == nil {
		return
	}
	g := s.addGate(func() bool { return s.state(variable).shared }) // the initialiser is its first user
	for i := slices.IndexFunc(init.Relocs, func(r object.Reloc) bool { return r.Target() == variable }) - 1; i >= 0; i-- {
		switch r, target := &init.Relocs[i], init.Relocs[i].Target(); {
		case target == nil:
			return
		case isFuncValue(target), r.Kind != object.Call && hasPrefix(target, initName+".Once", "sync.Once"):
			s.gates.ofReloc[r] = g
		case target.Flags&object.Type == 0 && !hasPrefix(target, "runtime.newobject", "runtime.mallocgc", "sync.Once", "sync..dict."):
			return
		}
	}
}

func (s *search) readRuntimeGates() {
	const keysField, holdsField, flagField, gateSize = 0, 24, 48, 56
	table := s.program.Lookup("runtime.gates", object.ABI0)
	for at := 0; table != nil && at < len(table.Data); at += gateSize {
		keys := elements(table.TargetAt(at + keysField))
		g := s.addGate(func() bool { return slices.ContainsFunc(keys, s.turnsKey) }, elements(table.TargetAt(at+holdsField))...)
		g.flag = table.TargetAt(at + flagField)
	}
}

// elements returns the functions and variables that an array of interfaces points to.
func elements(array *object.Symbol) (list []*object.Symbol) {
	const interfaceSize, dataField = 16, 8
	for at := dataField; at < len(array.Data); at += interfaceSize {
		element := array.TargetAt(at)
		if isFuncValue(element) {
			element = element.TargetAt(0)
		}
		list = append(list, element)
	}
	return list
}

func hasPrefix(symbol *object.Symbol, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol.Name, prefix) })
}

func isFuncValue(symbol *object.Symbol) bool { return strings.HasSuffix(symbol.Name, "·f") }

// turnsKey reports whether a key of one of the runtime's gates is in use.
func (s *search) turnsKey(key *object.Symbol) bool {
	if !key.IsFunc() {
		return s.state(key).usedOutsideRuntime
	}
	return s.isLive(key) || s.isLive(s.program.Lookup(key.Name, object.ABI0)) // which is the one that assembly calls
}

// inRuntime includes the routines of internal/bytealg that every program links. They work without the CPU's features.
func inRuntime(user *object.Symbol) bool {
	path := user.Package()
	return path == "runtime" || path == "internal/cpu" || strings.HasPrefix(path, "vendor/"+goroot.SubsystemPrefix) ||
		user.Name == "memeqbody" || user.Name == "cmpbody" || user.Name == "internal/bytealg.init.0"
}

func (s *search) openGates() {
	for _, g := range s.gates.all {
		if !g.isOpen && g.opens() {
			g.isOpen = true
			for _, symbol := range g.waiting {
				s.reach(symbol, sized)
			}
		}
	}
}

// closeGates tells the runtime which of its parts are left out.
func (s *search) closeGates() {
	for _, g := range s.gates.all {
		if g.flag != nil && !g.isOpen {
			g.flag.Edit()
			clear(g.flag.Data)
		}
	}
}
