package goargs

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func show(a *Args) string {
	return strings.Join([]string{strings.Join(a.Flags.Words(), " "), strings.Join(a.Packages, " "), strings.Join(a.Rest, " ")}, "|")
}

func TestParse(t *testing.T) {
	for _, c := range []struct{ line, want string }{
		{"build", "||"},
		{"build -o out -debug --tags=a ./x ./y", "-o out -debug --tags=a|./x ./y|"},
		{"build -ldflags -race .", "-ldflags -race|.|"},
		{"build -future=1 -- .", "-future=1|.|"},
		{"run -v . -race -debug x.go", "-v|.|-race -debug x.go"},
		{"run a.go b.go c d.go", "|a.go b.go|c d.go"},
		{"run", "||"},
		{"test -run X a b -v -check -tags t", "-run X -v -check -tags t|a b|"},
		{"test a -test.run X -args -race", "-test.run X|a|-args -race"},
		{"test a -own value -v", "-v|a|-own value"},
		{"test -own=1 word -race", "||-own=1 word -race"},
		{"test a -v word -race", "-v|a|word -race"},
		{"test a -- -race", "|a|-- -race"},
	} {
		words := strings.Fields(c.line)
		a, err := Parse(words[0], words[1:], "check", "debug")
		if err != nil {
			t.Errorf("%s: %v", c.line, err)
		} else if got := show(a); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
	if _, err := Parse("build", []string{"-o"}); err == nil {
		t.Error("-o without a value was accepted")
	}
}

func TestParseMixed(t *testing.T) {
	a, err := ParseMixed(strings.Fields("a -runs 5 b -json -- -runs --"), "runs")
	if want := "-runs 5 -json|a b|-runs --"; err != nil || show(a) != want {
		t.Errorf("got %v, %v; want %q", a, err, want)
	}
}

func TestLastFlagCounts(t *testing.T) {
	flags, err := ParseGOFLAGS(`-race -tags=a '-tags=b c' --race=false -x=maybe`)
	if err != nil {
		t.Fatal(err)
	}
	if got := flags.Get("tags"); got != "b c" {
		t.Errorf("tags = %q", got)
	}
	if on, err := flags.On("race"); on || err != nil {
		t.Errorf("race = %v, %v", on, err)
	}
	if _, err := flags.On("x"); err == nil {
		t.Error("-x=maybe was accepted")
	}
}

func TestSplitUndoesJoin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letters := []rune("ab é\t'\"\\")
	for range 5000 {
		words := make([]string, 1+random.IntN(3))
		for i := range words {
			for range random.IntN(5) {
				words[i] += string(letters[random.IntN(len(letters))])
			}
		}
		list, err := Join(words...)
		if err != nil {
			if !slices.ContainsFunc(words, func(w string) bool { return strings.Contains(w, `'`) && strings.Contains(w, `"`) }) {
				t.Fatalf("Join(%q): %v", words, err)
			}
			continue
		}
		if got, err := Split(list); err != nil || !slices.Equal(got, words) {
			t.Fatalf("%q became %s and then %q, %v", words, list, got, err)
		}
	}
}
