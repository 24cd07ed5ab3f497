// Package symbolize turns the crash report of a stripped binary back into a traceback.
//
// A stripped binary prints each frame as two lines, with placeholders and an address:
//
//	?(...)
//		?:0 pc=0x401234
//
// and ends with "mote build id 0x...". Only the placeholders are replaced, so
// other output, a logger's prefixes and line endings all pass through.
package symbolize

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/mote/mote/internal/link/tables"
	"github.com/mote/mote/internal/linked"
)

var (
	buildID = regexp.MustCompile(`mote build id (0x[0-9a-f]+)`)
	// A frame's name, or else its position. Neither needs a line of its own, since a log may have quoted the newlines.
	placeholder = regexp.MustCompile(`\?\(\.\.\.\)|created by \?|\?:0 pc=(0x[0-9a-f]{1,16})`)
)

// A Twin is the debug build of a stripped binary.
type Twin struct{ binary *linked.Binary }

// Open reads a binary that was built with -debug.
func Open(path string) (*Twin, error) {
	b, err := linked.Open(path)
	if err != nil {
		return nil, err
	}
	return &Twin{b}, nil
}

// Text returns a crash report with names and positions, if it came from the twin's build.
func (t *Twin) Text(report string) (string, error) {
	if err := t.checkID(report); err != nil {
		return "", err
	}
	var out strings.Builder
	done := 0      // how much of the report is in out
	var name []int // the latest name's placeholder, until its position comes
	for _, match := range placeholder.FindAllStringSubmatchIndex(report, -1) {
		if match[2] < 0 {
			name = match
			continue
		}
		pc, _ := strconv.ParseUint(report[match[2]:match[3]], 0, 64)
		function, position, err := t.frame(pc)
		if err != nil {
			return "", err
		}
		if name != nil {
			out.WriteString(report[done:name[0]] + strings.Replace(report[name[0]:name[1]], "?", function, 1))
			done = name[1]
		}
		out.WriteString(report[done:match[0]] + position)
		done, name = match[1], nil
	}
	return out.String() + report[done:], nil
}

func (t *Twin) checkID(report string) error {
	matches := buildID.FindAllStringSubmatch(report, -1)
	if matches == nil {
		return errors.New(`the text has no line "mote build id": it is cut short, or not the crash of a -strip build`)
	}
	for _, match := range matches {
		if id, err := strconv.ParseUint(match[1], 0, 64); err != nil || id != t.binary.BuildID {
			return fmt.Errorf("the crash is of build %s, but the binary is build %#x; use the same source, toolchain and flags, with -debug added", match[1], t.binary.BuildID)
		}
	}
	return nil
}

// frame describes the innermost logical frame at an address.
func (t *Twin) frame(pc uint64) (function, position string, err error) {
	f := t.binary.FuncAt(pc)
	if f == nil {
		return "", "", fmt.Errorf("pc=%#x is not in the binary's code; the text is damaged", pc)
	}
	offset := int(pc - f.Entry)
	if tables.IsHidden(f.Name) { // the runtime's tables do not show what is inlined there
		offset = f.Outermost(offset)
	}
	function = f.Name
	if inline := f.InlineAt(offset); inline != nil {
		function = inline.Name
	}
	if function == "runtime.gopanic" {
		function = "panic"
	}
	return function, fmt.Sprintf("%s:%d", f.FileAt(offset), max(f.Line.At(offset), 0)), nil
}
