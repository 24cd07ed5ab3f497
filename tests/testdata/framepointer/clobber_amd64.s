#include "textflag.h"

// func clobber(n int) int
TEXT ·clobber(SB), NOSPLIT, $0-16
	MOVQ	n+0(FP), BP
	MOVQ	BP, ret+8(FP)
	RET
