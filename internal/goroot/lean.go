package goroot

// What -lean changes in package syscall.
//
// Each change leaves behaviour and line numbers as they are, and only cuts a
// reference that would link unused code. So a change is simply left out, whole,
// for a Go release whose text is not what it expects.

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// An edit replaces the one occurrence of old in a stock file, and adds tail at the file's end.
type edit struct{ file, old, new, tail string }

func leanChanges(stock string) [][]edit {
	return append(slices.Clone(fixedChanges), errnoChange(stock))
}

var fixedChanges = [][]edit{
	// Making this map at start links and seeds the random number generator.
	{
		{file: "src/syscall/syscall_linux.go", old: "active: make(map[*byte][]byte),"},
		{file: "src/syscall/syscall_unix.go", old: "m.active[p] = b", new: "if m.active == nil { m.active = map[*byte][]byte{} }; m.active[p] = b"},
	},
	// The text of an unknown errno links strconv's general formatter.
	{{file: "src/syscall/syscall_unix.go", old: `"errno " + strconv.Itoa(int(e))`, new: `"errno " + decimal(int(e))`, tail: decimalFunc}},
}

// errnoChange puts the texts of the errnos in one string, a line each. As an array they have 2 KB of headers.
func errnoChange(stock string) []edit {
	source, _ := os.ReadFile(filepath.Join(stock, "src/syscall/zerrors_linux_amd64.go"))
	_, rows, _ := strings.Cut(string(source), "\nvar errors = [...]string{\n")
	rows, _, _ = strings.Cut(rows, "\n}")
	var texts []string
	for row := range strings.SplitSeq(rows, "\n") {
		var errno int
		var text string
		if _, err := fmt.Sscanf(row, "%d: %q,", &errno, &text); err != nil || errno < len(texts) {
			return nil
		}
		texts = append(append(texts, make([]string, errno-len(texts))...), text)
	}
	tail := fmt.Sprintf(errnoTextFunc, strings.Join(texts, "\n")+"\n")
	return []edit{{file: "src/syscall/syscall_unix.go", old: "s := errors[e]", new: "s := errnoText(e)", tail: tail}}
}

const errnoTextFunc = `
func errnoText(e Errno) string {
	const lines = %q
	for start, end := 0, 0; ; end++ {
		if lines[end] == '\n' {
			if e == 0 {
				return lines[start:end]
			}
			start, e = end+1, e-1
		}
	}
}
`

const decimalFunc = `
func decimal(n int) string {
	digit := max(n%10, -(n % 10))
	switch last := "0123456789"[digit : digit+1]; {
	case n/10 != 0:
		return decimal(n/10) + last
	case n < 0:
		return "-" + last
	default:
		return last
	}
}
`

// isAmendment reports whether a file of ours takes the place of its namesake only, not of its whole package.
func isAmendment(name string) bool {
	return path.Dir(name) == "src/syscall"
}

// amend adds the edited files of each change that fits the stock GOROOT.
func (files Files) amend(stock string, changes [][]edit) {
	for _, change := range changes {
		maps.Copy(files, files.edited(stock, change))
	}
}

// edited returns the files after a change, or nil unless every edit fits.
func (files Files) edited(stock string, change []edit) Files {
	edited := Files{}
	maps.Copy(edited, files)
	for _, e := range change {
		text, seen := edited[e.file]
		if !seen {
			text, _ = os.ReadFile(filepath.Join(stock, e.file))
		}
		if strings.Count(string(text), e.old) != 1 {
			return nil
		}
		edited[e.file] = []byte(strings.Replace(string(text), e.old, e.new, 1) + e.tail)
	}
	return edited
}
