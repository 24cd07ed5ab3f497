package size

import (
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/internal/pack"
)

func TestPackageOf(t *testing.T) {
	for symbol, want := range map[string]string{
		"fmt.(*pp).printArg":                   "fmt",
		"internal/poll.(*FD).Write.func1":      "internal/poll",
		"gopkg.in/yaml%2ev3.Marshal":           "gopkg.in/yaml.v3",
		"vendor/golang.org/x/net/idna.ToASCII": "golang.org/x/net/idna",
		"slices..dict.Sort[[]net/url.URL]":     "slices",
		"type:.eq.net/url.URL":                 "(types)",
		"memeqbody":                            "(local assembly)",
		"$f64.3fe0000000000000":                "(other)",
	} {
		if got := packageOf(pack.Use{Section: ".text", Symbol: symbol}); got != want {
			t.Errorf("%s is in %s, want %s", symbol, got, want)
		}
	}
}

func TestChain(t *testing.T) {
	g := parseGraph(`# example.com/app
_ -> main.main
main.main -> type:main.T <UsedInIface>
type:main.T <UsedInIface> -> main.T.String
main.T.String -> main.T.String
main.T.String -> slices.Max[go.shape.int] <ReflectMethod>
`)
	want := []string{"main.main", "type:main.T", "main.T.String", "slices.Max[go.shape.int]"}
	if got, err := g.chain("slices.Max[...]"); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := g.chain("String"); err == nil || !strings.Contains(err.Error(), "it has main.T.String") {
		t.Errorf("got %v, want a suggestion", err)
	}
}
