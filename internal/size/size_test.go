package size

import (
	"testing"

	"github.com/mote/mote/internal/link"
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
		if got := packageOf(link.Use{Section: ".text", Symbol: symbol}); got != want {
			t.Errorf("%s is in %s, want %s", symbol, got, want)
		}
	}
}
