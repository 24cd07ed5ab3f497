// Guessing what a launch touches, so that the layout can put it together.
//
// A program that starts runs a few percent of its code. If that lies all over the file, most of the time
// goes to mapping pages. The guess is that a symbol is the likelier to be touched the nearer it is to the entry point and
// the package initialisers, and that a function whose address is taken is further than one that is called.
// A wrong guess costs nothing but the page fault that a right one would have saved.

package link

import (
	"math/bits"
	"strings"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// The lengths of the steps from one symbol to the next.
const (
	directStep   = 1 // a call, or a reference between data
	typeStep     = 2 // from a descriptor to another
	indirectStep = 4 // to a function value, or to a method in an itab; twice that to one that needs an itab made first
)

// hottest is the Heat of the first window's worth of code. Each lower one has as much code as all above it.
const hottest = 32

// A forecast visits symbols in the order of their distance.
type forecast struct {
	byDistance [][]*object.Symbol
	distance   int

	// A method is reached once its type is, and so is a call of its name through an interface.
	called  map[string]bool
	waiting map[string][]*object.Symbol
}

// forecastLaunch sets the Heat of the nearer half of the code, and of the data that it meets on the way.
// The steps are coarse, and within each the packages stay together, since their functions tend to run together.
func (l *linker) forecastLaunch() error {
	f := forecast{called: map[string]bool{}, waiting: map[string][]*object.Symbol{}}
	f.add(l.entry, 0)
	for _, main := range l.program.Mains {
		for _, init := range l.search.Inits(main) {
			f.add(init, indirectStep) // the boot comes first, and is all that the tools of a box have in common
		}
	}
	total, seen := 0, 0
	for _, s := range l.live {
		if s.Kind == object.Code {
			total += s.Size
		}
	}
	for ; f.distance < len(f.byDistance) && seen < total/2; f.distance++ {
		for i := 0; i < len(f.byDistance[f.distance]); i++ {
			if s := f.byDistance[f.distance][i]; s.Heat == 0 {
				if s.Heat = uint8(hottest - bits.Len(uint(seen/windowSize))); s.Kind == object.Code {
					seen += s.Size
				}
				f.visit(s)
			}
		}
	}
	return nil
}

func (f *forecast) add(s *object.Symbol, step int) {
	for len(f.byDistance) <= f.distance+step {
		f.byDistance = append(f.byDistance, nil)
	}
	f.byDistance[f.distance+step] = append(f.byDistance[f.distance+step], s)
}

func (f *forecast) visit(s *object.Symbol) {
	for _, r := range s.Relocs() {
		switch t := r.Target; {
		case r.Kind == object.CallsMethod:
			f.noteCall(object.NameText(t.Def.TargetAt(int(r.Addend)).Data()))
		case t == nil || r.Width == 0 || t.Heat != 0:
		case t.Kind == object.Code && known.IsRare(t.Name):
		case r.Kind == object.Call && known.InOwnRuntime(t.Package()): // which is small, and which all code uses
			f.add(t, 0)
		case r.Kind == object.Call:
			f.add(t, directStep)
		case t.Kind == object.Code && s.Kind == object.Code && known.InOwnRuntime(s.Package()):
			f.add(t, directStep)
		case t.Kind == object.Code && s.Is(object.Type|object.Itab):
			if name := t.Name[strings.LastIndexByte(t.Name, '.')+1:]; !f.called[name] {
				f.waiting[name] = append(f.waiting[name], t)
			} else if s.Is(object.Itab) {
				f.add(t, indirectStep)
			} else {
				f.add(t, 2*indirectStep)
			}
		case t.Kind == object.Code:
			f.add(t, indirectStep)
		case s.Is(object.Type) && t.Is(object.Type):
			f.add(t, typeStep)
		case s.Kind == object.Code || s.Is(object.Type):
			f.add(t, 0)
		default:
			f.add(t, directStep)
		}
	}
}

func (f *forecast) noteCall(name string) {
	f.called[name] = true
	for _, method := range f.waiting[name] {
		f.add(method, indirectStep)
	}
	delete(f.waiting, name)
}
