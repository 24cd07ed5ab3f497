package prune

import (
	"strings"

	"github.com/mote/mote/internal/linkname"
	"github.com/mote/mote/internal/object"
)

// checkLinknames looks only at live symbols, as modules declare many names that a given program never uses.
func (s *search) checkLinknames() error {
	var check linkname.Check
	for _, symbol := range s.live {
		if symbol.Package() == "runtime" {
			continue
		}
		for i := range symbol.Relocs {
			r := &symbol.Relocs[i]
			// The linker itself defines some variables, such as runtime.etext, but no function.
			wantsFunc := r.Kind == object.Call || strings.HasSuffix(symbol.Name, "·f")
			check.Note(symbol.Package(), r.TargetName(), wantsFunc && r.Target() == nil)
		}
	}
	return check.Err()
}
