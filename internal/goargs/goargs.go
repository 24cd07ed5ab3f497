// Package goargs splits a command line the way the go command does, just far
// enough to find the flags and packages. It keeps each flag's own words, so
// that one which mote does not know reaches the go command as it was typed.
package goargs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// valueFlags take the next word as their value when they have no "=".
var valueFlags = strings.Fields(`C asmflags buildmode compiler covermode coverpkg debug-actiongraph
	debug-runtime-trace debug-trace exec gccgoflags gcflags installsuffix ldflags mod modfile o overlay
	p pgo pkgdir tags toolexec trace vettool`)

// verbValueFlags are those that only one verb has.
var verbValueFlags = map[string][]string{"list": {"f", "reuse"}, "generate": {"run", "skip"}, "fix": {"fixtool", "fix"}}

// testValueFlags and testSwitches are the other flags that "go test" knows.
// Any further flag is the test binary's, and ends the list of packages.
var (
	testValueFlags = strings.Fields(`bench benchtime blockprofile blockprofilerate count coverprofile cpu
		cpuprofile fuzz fuzzminimizetime fuzztime list memprofile memprofilerate mutexprofile
		mutexprofilefraction outputdir parallel run shuffle skip timeout trace vet`)
	testSwitches = strings.Fields(`a artifacts asan benchmem buildvcs c cover failfast fullpath json
		linkshared modcacherw msan n race short trimpath v work x`)
)

// A Flag is one flag and its value. A switch given alone has the value "true".
type Flag struct {
	Name, Value string
	words       []string
}

// Flags lists flags in order. Of several with one name, the last counts.
type Flags []Flag

// Args is a command line for one of the go command's verbs.
type Args struct {
	Flags    Flags
	Packages []string // patterns or .go files
	Rest     []string // for the program or test binary
}

// Parse splits the words that follow the verb. ownSwitches names the caller's additions to go's flags.
func Parse(verb string, words []string, ownSwitches ...string) (*Args, error) {
	if verb == "test" {
		return parseTest(words, ownSwitches)
	}
	a := new(Args)
	for len(words) > 0 && isFlag(words[0]) {
		f, err := cutFlag(words, slices.Concat(valueFlags, verbValueFlags[verb]))
		if err != nil {
			return nil, err
		}
		a.Flags, words = append(a.Flags, f), words[len(f.words):]
	}
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	n := len(words)
	if verb == "run" {
		n = programWords(words)
	}
	a.Packages, a.Rest = words[:n:n], words[n:]
	return a, nil
}

// programWords counts the words that name the program: some .go files or one package.
func programWords(words []string) int {
	n := 0
	for n < len(words) && strings.HasSuffix(words[n], ".go") {
		n++
	}
	return min(max(n, 1), len(words))
}

// parseTest follows "go test", whose flags may also come after the packages.
func parseTest(words, ownSwitches []string) (*Args, error) {
	a := new(Args)
	takesValue := slices.Concat(valueFlags, testValueFlags)
	known := slices.Concat(takesValue, testSwitches, ownSwitches)
	listClosed := false
	for len(words) > 0 && words[0] != "--" && words[0] != "-args" && words[0] != "--args" {
		if !isFlag(words[0]) {
			if listClosed {
				break
			}
			a.Packages, words = append(a.Packages, words[0]), words[1:]
			continue
		}
		f, err := cutFlag(words, takesValue)
		if err != nil {
			return nil, err
		}
		words = words[len(f.words):]
		if slices.Contains(known, f.Name) {
			a.Flags = append(a.Flags, f)
			listClosed = listClosed || len(a.Packages) > 0
			continue
		}
		// The flag is the test binary's, and the next word may be its value.
		listClosed = true
		a.Rest = append(a.Rest, f.words...)
		if !strings.Contains(f.words[0], "=") && len(words) > 0 && !strings.HasPrefix(words[0], "-") {
			a.Rest, words = append(a.Rest, words[0]), words[1:]
		}
	}
	a.Rest = append(a.Rest, words...)
	return a, nil
}

// ParseMixed splits words in which flags and packages come in any order, up to
// a "--". ownValueFlags names the caller's additions to go's flags with values.
func ParseMixed(words []string, ownValueFlags ...string) (*Args, error) {
	a := new(Args)
	for len(words) > 0 && words[0] != "--" {
		if !isFlag(words[0]) {
			a.Packages, words = append(a.Packages, words[0]), words[1:]
			continue
		}
		f, err := cutFlag(words, slices.Concat(valueFlags, ownValueFlags))
		if err != nil {
			return nil, err
		}
		a.Flags, words = append(a.Flags, f), words[len(f.words):]
	}
	if len(words) > 0 {
		a.Rest = words[1:]
	}
	return a, nil
}

// ParseGOFLAGS splits the value of that variable.
func ParseGOFLAGS(value string) (Flags, error) {
	words, err := Split(value)
	if err != nil {
		return nil, fmt.Errorf("GOFLAGS: %w", err)
	}
	var flags Flags
	for _, word := range words {
		if isFlag(word) { // the go command reports the others
			f, _ := cutFlag([]string{word}, nil)
			flags = append(flags, f)
		}
	}
	return flags, nil
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' && word != "--" }

// cutFlag reads the flag at the start of words.
func cutFlag(words, takesValue []string) (Flag, error) {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(words[0][1:], "-"), "=")
	if short, ok := strings.CutPrefix(name, "test."); ok && slices.Contains(slices.Concat(testValueFlags, testSwitches), short) {
		name = short
	}
	switch {
	case hasValue:
		return Flag{name, value, words[:1]}, nil
	case !slices.Contains(takesValue, name):
		return Flag{name, "true", words[:1]}, nil
	case len(words) < 2:
		return Flag{}, fmt.Errorf("flag needs an argument: -%s", name)
	}
	return Flag{name, words[1], words[:2]}, nil
}

// Get returns the value of the named flag, or "".
func (flags Flags) Get(name string) string {
	for _, f := range slices.Backward(flags) {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// On reports whether the named switch is on.
func (flags Flags) On(name string) (bool, error) {
	value := flags.Get(name)
	if value == "" {
		return false, nil
	}
	on, err := strconv.ParseBool(value)
	if err != nil {
		return false, fmt.Errorf("invalid boolean value %q for -%s", value, name)
	}
	return on, nil
}

// Only returns the flags that have one of the names.
func (flags Flags) Only(names ...string) Flags {
	return slices.DeleteFunc(slices.Clone(flags), func(f Flag) bool { return !slices.Contains(names, f.Name) })
}

// Without returns the flags that have none of the names.
func (flags Flags) Without(names ...string) Flags {
	return slices.DeleteFunc(slices.Clone(flags), func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Words returns the flags as they were typed.
func (flags Flags) Words() []string {
	var words []string
	for _, f := range flags {
		words = append(words, f.words...)
	}
	return words
}
