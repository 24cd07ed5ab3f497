// Cutting: once the search has ended, no live symbol may refer to a dead one.

package reach

import (
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/effects"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/x86"
)

// StubPrefix starts the name of a function that stands in for code that was left out.
const StubPrefix = "leftout."

// Cut edits the live symbols. Dead data becomes nil, and dead code a stub, whose name shows in the crash if it is called after all.
func (s *Search) Cut() {
	s.closeGates()
	for _, init := range s.inits {
		if init.function.Live {
			effects.Erase(init.function, init.sleeping)
		}
	}
	// There are too many methods for a stub each. The caller's line and the method's name say nearly as much.
	stubs := map[string]*object.Symbol{}
	for _, calls := range parallel.Batches(s.live, s.cutBatch) {
		for _, call := range calls {
			name := call.Target.Name
			if call.isMethod {
				name = name[strings.LastIndexByte(name, '.')+1:]
			}
			if stubs[name] == nil {
				stubs[name] = s.makeStub(name)
				s.live = append(s.live, stubs[name])
			}
			call.Target = stubs[name]
		}
	}
}

func (s *Search) makeStub(name string) *object.Symbol {
	call := object.Reloc{At: 1, Width: 4, Kind: object.Call, Target: s.program.Func(known.LeftOut)}
	return object.Make(StubPrefix+name, object.Code, []byte{byte(x86.Call), 0, 0, 0, 0, byte(x86.Trap)}, call) // the return address must lie inside
}

// A deadCall is a reference to code that is not linked.
type deadCall struct {
	*object.Reloc
	isMethod bool
}

func (s *Search) cutBatch(symbols []*object.Symbol) (calls []deadCall) {
	for _, symbol := range symbols {
		if symbol.Is(object.Type) {
			s.cutType(symbol)
		}
		relocs := symbol.Relocs()
		if symbol.Kind == object.Code && slices.ContainsFunc(relocs, func(r object.Reloc) bool { return r.Target != nil && r.Target.Marks&isFlag != 0 }) {
			effects.EraseDecided(symbol, decideFlag)
		}
		for i := range relocs {
			switch r := &relocs[i]; {
			case r.Width == 0 || r.Target == nil || r.Target.Live:
			case r.Target.Kind != object.Code:
				r.Target, r.Width = nil, 0
			case r.Weak && r.Kind == object.Call: // the compiler sets a map's initialiser apart, to be linked only with the map
				symbol.Data = slices.Clone(symbol.Data)
				x86.Erase(symbol.Data[r.At-1:][:x86.CallSize])
				*r = object.Reloc{At: r.At}
			default:
				calls = append(calls, deadCall{r, symbol.Is(object.Type | object.Itab)})
			}
		}
	}
	return calls
}
