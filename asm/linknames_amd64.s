//go:build mote

// Names for modules that must be in assembly. See runtime/library/linknames.go.

#include "textflag.h"

// A jump, so that entersyscall records our caller's frame.
TEXT ·entersyscallblock<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	JMP	·entersyscall<ABIInternal>(SB)
