#include "textflag.h"

// func trap(number, a1, a2, a3, a4, a5, a6 uintptr) int
TEXT ·trap(SB), NOSPLIT, $0-64
	MOVQ	number+0(FP), AX
	MOVQ	a1+8(FP), DI
	MOVQ	a2+16(FP), SI
	MOVQ	a3+24(FP), DX
	MOVQ	a4+32(FP), R10	// not CX, which SYSCALL overwrites
	MOVQ	a5+40(FP), R8
	MOVQ	a6+48(FP), R9
	SYSCALL
	MOVQ	AX, ret+56(FP)
	RET

// func abort()
TEXT ·abort(SB), NOSPLIT, $0
	UNDEF
