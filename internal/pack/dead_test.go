package pack

import (
	"slices"
	"testing"

	"github.com/mote/mote/internal/linked"
)

func TestDeadCode(t *testing.T) {
	b := must(linked.Parse(link(t, "./testdata/cut", Options{})))(t)
	all := []string{"main.behind", "main.door", "main.further"}
	for name, c := range map[string]struct {
		file, from string
		unless     func(*linked.Binary) bool
		want       []string
	}{
		"function not linked": {"main.go", "", links("main.missing"), all},
		"function linked":     {"main.go", "", links("main.called"), nil},
		"function inlined":    {"main.go", "", links("main.inlined"), nil},
		"variable not read":   {"main.go", "", reads("main.written"), all},
		"variable read":       {"main.go", "", reads("main.read"), nil},
		"variable unknown":    {"main.go", "", reads("main.missing"), nil},
		"another file":        {"other.go", "", links("main.missing"), nil},
		"another caller":      {"main.go", "main.main", links("main.missing"), nil},
	} {
		var got []string
		for f := range findDeadCode(b, []cut{{"main.door", c.file, c.from, c.unless}}).funcs {
			got = append(got, f.Name)
		}
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s: dead are %v, want %v", name, got, c.want)
		}
	}
}
