// Package box starts an executable that holds several programs, called tools.
//
// A tool is chosen before the runtime boots. That sets the few variables in which the tools' own executables
// would differ, and the boot knows nothing of boxes. Nothing here links the heap, which small tools do without.
package box

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// A Tool is one of the programs. The linker makes these.
type Tool struct {
	Name     string
	Settings []Setting
}

// A Setting is a word of memory, and what it holds for one tool.
type Setting struct {
	Word  *uintptr
	Value uintptr
}

// Apply makes this process the tool.
func (t *Tool) Apply() {
	for _, s := range t.Settings {
		*s.Word = s.Value
	}
}

// Choose returns the tool that the first two arguments name, if any, and how many arguments come before its own.
func Choose(tools []Tool, self, first string) (tool *Tool, skipped int) {
	_, name := split(self)
	if tool = find(tools, name); tool == nil && len(name) > 0 && name[0] == '-' { // as login starts a shell
		tool = find(tools, name[1:])
	}
	if tool != nil {
		return tool, 0
	}
	return find(tools, first), 1
}

func find(tools []Tool, name string) *Tool {
	for i := range tools {
		if tools[i].Name == name {
			return &tools[i]
		}
	}
	return nil
}

// split cuts a path after its last slash.
func split(path string) (dir, name string) {
	i := len(path)
	for i > 0 && path[i-1] != '/' {
		i--
	}
	return path[:i], path[i:]
}

// Usage lists the tools, after a complaint about the first argument unless that is empty or a flag.
func Usage(tools []Tool, self, first string) {
	_, name := split(self)
	if first != "" && first[0] != '-' {
		say(name, ": unknown tool ", first, "\n")
	}
	say("usage: ", name, " TOOL [ARGUMENT...]\n       ", name, " -install DIR\ntools:\n")
	for i := range tools {
		say("  ", tools[i].Name, "\n")
	}
}

func say(parts ...string) {
	const standardError = 2
	for _, part := range parts {
		linux.Write(standardError, *(*[]byte)(unsafe.Pointer(&struct {
			text     string
			capacity int
		}{part, len(part)})))
	}
}
