//go:build mote

// Clearing memory.
//
// As in memmove, stores from both ends overlap in the middle, a long range has an aligned loop between its
// ends, and a range of whole words is cleared by stores of whole words.

#include "textflag.h"

// REP STOSQ takes some tens of cycles to start.
#define STRING_OP_MIN 2048

// A range this large does not fit in the cache, so it is faster to write past it.
#define STREAM_MIN (32<<20)

// Throughout, AX is the start, BX the length and DX the end. X15 is zero in all Go code.

// ENDS clears from w to 2*w bytes.
#define ENDS(MOV, w, zero) MOV zero, (AX); MOV zero, -w(DX)

// FOUR clears four vectors of w bytes.
#define FOUR(MOV, w, zero, off, base) \
	MOV zero, (off)(base); MOV zero, (off+w)(base); MOV zero, (off+2*w)(base); MOV zero, (off+3*w)(base)

// LONG clears more than 4*w bytes.
#define LONG(MOV, w, zero) \
	FOUR(MOV, w, zero, 0, AX); \
	SUBQ	$(4*w), DX; \
	CMPQ	BX, $(8*w); \
	JLS	last; \
	ADDQ	$(4*w), AX; \
	ANDQ	$-w, AX; \
	PCALIGN	$16; \
loop: \
	FOUR(MOV, w, zero, 0, AX); \
	ADDQ	$(4*w), AX; \
	CMPQ	AX, DX; \
	JCS	loop; \
last: \
	FOUR(MOV, w, zero, 0, DX)

// func memclrNoHeapPointers(p unsafe.Pointer, n uintptr)
TEXT ·memclrNoHeapPointers<ABIInternal>(SB), NOSPLIT, $0-16
	LEAQ	(AX)(BX*1), DX
	CMPQ	BX, $16
	JHI	over16
	XORL	CX, CX
	CMPL	BX, $8
	JCS	under8
	ENDS(MOVQ, 8, CX)
	RET
under8:
	CMPL	BX, $4
	JCS	under4
	ENDS(MOVL, 4, CX)
	RET
under4:
	TESTL	BX, BX
	JEQ	none
	ENDS(MOVB, 1, CX)
	SHRL	$1, BX
	MOVB	CX, (AX)(BX*1)
none:
	RET

over16:
	XORPS	X15, X15	// in case the caller is assembly
	CMPQ	BX, $64
	JHI	over64
	ENDS(MOVUPS, 16, X15)
	CMPL	BX, $32
	JLS	none
	MOVUPS	X15, 16(AX)
	MOVUPS	X15, -32(DX)
	RET

over64:
	CMPQ	BX, $128
	JLS	narrow
	CMPQ	BX, $STRING_OP_MIN
	JCC	huge
vectors:
	CMPB	·useAVX2(SB), $0
	JEQ	narrow
	JMP	·clearWide<ABIInternal>(SB)
narrow:
	LONG(MOVUPS, 16, X15)
	RET

huge:
	CMPQ	BX, $STREAM_MIN
	JCC	stream
	CMPB	·avoidStringOps(SB), $0
	JNE	vectors
	MOVQ	AX, DI
	MOVQ	BX, CX
	XORL	AX, AX
	MOVQ	AX, -8(DX)
	SHRQ	$3, CX
	REP; STOSQ
	RET

stream:
	FOUR(MOVUPS, 16, X15, 0, AX)
	SUBQ	$64, DX
	ADDQ	$64, AX
	ANDQ	$-64, AX
line:
	FOUR(MOVNTPS, 16, X15, 0, AX)
	ADDQ	$64, AX
	CMPQ	AX, DX
	JCS	line
	SFENCE	// These stores are otherwise not ordered with later ones.
	JMP	last

TEXT ·clearWide<ABIInternal>(SB), NOSPLIT, $0-0
	VPXOR	X0, X0, X0
	LONG(VMOVDQU, 32, Y0)
	VZEROUPPER
	RET
