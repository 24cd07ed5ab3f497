// Normalising standard error, so that two runtimes can be compared on it.
//
// What a user can rely on stays: messages, goroutine states, and the functions, files and lines of their own code.
// What belongs to one runtime or one run goes: addresses, arguments, goroutine numbers and order, the runtime's frames.

package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	address       = regexp.MustCompile(`0x[0-9a-f]{5,}`)
	stackHeader   = regexp.MustCompile(`(?m)^(?:goroutine \d+ (?:gp=.* )?\[(.*)\]|runtime stack):$`)
	frame         = regexp.MustCompile(`(?m)^(created by )?(\S.*?)(?:\([^()]*\)| in goroutine \d+)?\n\t(.*):(\d+)(?: .*)?$`)
	runtimeFrame  = regexp.MustCompile(`^(runtime[./]|internal/)|\.runtime_`)
	runtimeRemark = regexp.MustCompile(`(?m)^(runtime: (sp=|out of memory|cannot allocate)|PC=).*\n`)
)

// Headline returns the normalised text before the first traceback.
func Headline(stderr string) string {
	if header := stackHeader.FindStringIndex(stderr); header != nil {
		stderr = strings.TrimRight(stderr[:header[0]], "\n") + "\n"
	}
	return address.ReplaceAllString(runtimeRemark.ReplaceAllString(stderr, ""), "0x?")
}

// Normalise returns the headline and then the stacks that hold code of package main, sorted.
func Normalise(stderr string) string {
	var stacks []string
	for _, header := range stackHeader.FindAllStringSubmatchIndex(stderr, -1) {
		body, _, _ := strings.Cut(stderr[header[1]:], "\n\n")
		if frames := userFrames(body); header[2] >= 0 && strings.Contains(frames, "main.") {
			stacks = append(stacks, "goroutine ["+stderr[header[2]:header[3]]+"]:\n"+frames)
		}
	}
	slices.Sort(stacks)
	return Headline(stderr) + strings.Join(stacks, "")
}

func userFrames(stack string) string {
	var out strings.Builder
	for _, match := range frame.FindAllStringSubmatch(stack, -1) {
		created, function, file, line := match[1], match[2], match[3], match[4]
		switch {
		case runtimeFrame.MatchString(function):
		case strings.HasPrefix(function, "main."):
			out.WriteString(created + function + " " + file + ":" + line + "\n")
		default: // The runtime defines some functions of other packages, such as time.Sleep, so their place differs.
			out.WriteString(created + function + "\n")
		}
	}
	return out.String()
}

// FirstDifference describes the first line in which mote's text differs from stock's. It is empty if none does.
func FirstDifference(what, mote, stock string) string {
	if mote == stock {
		return ""
	}
	got, want := append(strings.SplitAfter(mote, "\n"), ""), append(strings.SplitAfter(stock, "\n"), "")
	i := 0
	for got[i] == want[i] {
		i++
	}
	return fmt.Sprintf("%s differs at line %d:\n   mote: %.300q\n  stock: %.300q\n", what, i+1, got[i], want[i])
}
