// Why a symbol is linked, from the linker's -dumpdep: a line "A -> B" for the first reference to each B.

package size

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mote/mote/internal/linked"
)

// root is what the linker names as the referrer of the symbols that it starts from.
const root = "_"

// A graph gives, for each linked symbol, the one through which the linker first reached it.
type graph map[string]string

func parseGraph(dump string) graph {
	unmarked := strings.NewReplacer(" <UsedInIface><ReflectMethod>", "", " <UsedInIface>", "", " <ReflectMethod>", "")
	g := graph{}
	for line := range strings.SplitSeq(unmarked.Replace(dump), "\n") {
		// A function and the wrapper for its other calling convention share a name.
		if from, to, ok := strings.Cut(line, " -> "); ok && g[to] == "" && from != to {
			g[to] = from
		}
	}
	return g
}

// chain returns the symbols from a root of the program to the named one.
func (g graph) chain(name string) ([]string, error) {
	symbol, err := g.resolve(name)
	if err != nil {
		return nil, err
	}
	var chain []string
	for ; symbol != root && symbol != "" && !slices.Contains(chain, symbol); symbol = g[symbol] {
		chain = append(chain, symbol)
	}
	slices.Reverse(chain)
	return chain, nil
}

// resolve accepts a name as the linker or the report spells it.
func (g graph) resolve(name string) (string, error) {
	if g[name] != "" {
		return name, nil
	}
	var instances, similar []string
	for symbol := range g {
		if linked.ShortName(symbol) == name {
			instances = append(instances, symbol)
		} else if strings.HasSuffix(symbol, "."+name) || strings.HasSuffix(symbol, "/"+name) {
			similar = append(similar, symbol)
		}
	}
	if len(instances) > 0 {
		return slices.Min(instances), nil
	}
	if len(similar) > 0 {
		slices.Sort(similar)
		return "", fmt.Errorf("no symbol %s in the program; it has %s", name, strings.Join(similar[:min(len(similar), 5)], ", "))
	}
	return "", fmt.Errorf("no symbol %s in the program: it is unused, inlined everywhere, or spelt otherwise in mote size's list", name)
}
