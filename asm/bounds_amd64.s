//go:build mote

// The entry for a failed bounds check. See runtime/panic/error.go.

#include "funcdata.h"
#include "textflag.h"

// panicBounds lays the registers out in the order of their machine encodings, which is how the compiler's
// note numbers them. SP and R14 never hold an operand.
#define SAVE(reg, number) MOVQ reg, (16+8*number)(SP)

TEXT ·panicBounds<ABIInternal>(SB), NOSPLIT, $144-0
	NO_LOCAL_POINTERS
	SAVE(AX, 0); SAVE(CX, 1); SAVE(DX, 2); SAVE(BX, 3); SAVE(BP, 5); SAVE(SI, 6); SAVE(DI, 7)
	SAVE(R8, 8); SAVE(R9, 9); SAVE(R10, 10); SAVE(R11, 11); SAVE(R12, 12); SAVE(R13, 13); SAVE(R15, 15)
	MOVQ	8(BP), AX	// our return address
	LEAQ	16(SP), BX	// the registers; below them is the callee's spill area
	CALL	·panicBounds64<ABIInternal>(SB)
	RET
