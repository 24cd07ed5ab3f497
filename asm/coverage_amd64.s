//go:build mote

// The linker defines these symbols too late for Go code to declare them.

#include "textflag.h"

// func coverageCounters() (first *uint32, size uintptr)
TEXT ·coverageCounters<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-16
	LEAQ	·covctrs(SB), AX
	LEAQ	·ecovctrs(SB), BX
	SUBQ	AX, BX
	RET
