//go:build mote

#include "textflag.h"

// The entry point of a box. It chooses the tool, and then starts over as that tool's own executable would.
TEXT _rt0_box(SB), NOSPLIT|NOFRAME, $0
	MOVQ	0(SP), AX	// argc
	LEAQ	8(SP), BX	// argv
	LEAQ	·g0(SB), R14	// still zero, so every stack check passes
	XORPS	X15, X15
	SUBQ	$16, SP	// room to spill the arguments
	CALL	·chooseTool<ABIInternal>(SB)

	// To drop the first argument, a smaller argc takes its place.
	MOVQ	16(SP), DI
	SUBQ	AX, DI
	LEAQ	16(SP)(AX*8), SP
	MOVQ	DI, 0(SP)
	JMP	_rt0_amd64_linux(SB)

TEXT ·jumpToToolMain<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ	·toolMain(SB), AX
	JMP	AX
