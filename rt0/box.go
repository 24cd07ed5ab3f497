//go:build mote

// The way into an executable that holds several tools. No other program links any of this.

package runtime

import (
	"internal/abi"
	"unsafe"

	"github.com/mote/mote/runtime/system/box"
	"github.com/mote/mote/runtime/system/linux"
)

var (
	boxTools []box.Tool // set by the linker
	toolMain uintptr    // the address of the chosen tool's main.main, and one of its settings
)

// jumpToToolMain stands for main.main. It leaves no frame.
func jumpToToolMain()

// chooseTool returns how many arguments to drop. It runs before the thread has its
// local storage, and so can call no assembly, not even for a system call.
func chooseTool(count int32, vector **byte) int {
	var words [2]string
	for i := range min(count, int32(len(words))) {
		words[i] = gostringnocopy(argv_index(vector, i))
	}
	tool, skipped := box.Choose(boxTools, words[0], words[1])
	if tool == nil {
		toolMain = abi.FuncPCABIInternal(boxMain)
		return 0
	}
	tool.Apply()
	return skipped
}

// boxMain is the main function if no tool was chosen. No package has been initialised.
func boxMain() {
	var words [3]string
	copy(words[:], argslice)
	if len(argslice) == len(words) && words[1] == "-install" {
		linux.Exit(box.Install(boxTools, executedPath(), words[2]))
	}
	box.Usage(boxTools, words[0], words[1])
	linux.Exit(2)
}

// executedPath returns the path that was given to execve.
func executedPath() string {
	const AT_EXECFN = 31
	for i := 0; i < len(auxv); i += 2 {
		if auxv[i] == AT_EXECFN {
			return gostringnocopy(*(**byte)(unsafe.Pointer(&auxv[i+1])))
		}
	}
	return ""
}
