//go:build mote

// Copying memory.
//
// A short range is covered by a few moves from each end, which may overlap in the middle. All the loads
// come before the first store, so it does not matter how source and destination overlap. A long range has
// its ends loaded first and stored last, and between them a loop runs with aligned stores, in the
// direction that reads each byte before overwriting it.
//
// When both addresses and the length are multiples of 8, so are the address and width of every move.

#include "textflag.h"

// REP MOVSQ takes some tens of cycles to start.
#define STRING_OP_MIN 2048

// A copy this large would push everything else out of the cache, and then itself.
#define STREAM_MIN (8<<20)

// Throughout, AX is the destination, BX the source and CX the length.

// ENDS copies from w to 2*w bytes.
#define ENDS(MOV, w, a, b) \
	MOV (BX), a; MOV -w(BX)(CX*1), b; \
	MOV a, (AX); MOV b, -w(AX)(CX*1)

// LOAD4 and STORE4 move four vectors of w bytes that start at offset off from base+index.
#define LOAD4(MOV, w, off, base, index, v0, v1, v2, v3) \
	MOV (off)(base)(index*1), v0; MOV (off+w)(base)(index*1), v1; \
	MOV (off+2*w)(base)(index*1), v2; MOV (off+3*w)(base)(index*1), v3
#define STORE4(MOV, w, off, base, index, v0, v1, v2, v3) \
	MOV v0, (off)(base)(index*1); MOV v1, (off+w)(base)(index*1); \
	MOV v2, (off+2*w)(base)(index*1); MOV v3, (off+3*w)(base)(index*1)

// LONG copies more than 4*w bytes with nine vector registers, and continues at done.
// It expects SI to be zero and DX to be AX-BX. DI is the offset that the loop has reached.
#define LONG(MOV, w, v0, v1, v2, v3, v4, v5, v6, v7, single) \
	CMPQ	CX, $(8*w); \
	JHI	loops; \
ends: \
	LOAD4(MOV, w, 0, BX, SI, v0, v1, v2, v3); \
	LOAD4(MOV, w, -4*w, BX, CX, v4, v5, v6, v7); \
	STORE4(MOV, w, 0, AX, SI, v0, v1, v2, v3); \
	STORE4(MOV, w, -4*w, AX, CX, v4, v5, v6, v7); \
	JMP	done; \
loops: \
	CMPQ	DX, CX; \
	JCS	backward; \
	MOV	(BX), single; \
	SUBQ	$(4*w), CX; \
	LOAD4(MOV, w, 0, BX, CX, v4, v5, v6, v7); \
	MOVQ	AX, DI; \
	NEGQ	DI; \
	ANDL	$(w-1), DI; \
	PCALIGN	$16; \
up: \
	LOAD4(MOV, w, 0, BX, DI, v0, v1, v2, v3); \
	STORE4(MOV, w, 0, AX, DI, v0, v1, v2, v3); \
	ADDQ	$(4*w), DI; \
	CMPQ	DI, CX; \
	JLT	up; \
	STORE4(MOV, w, 0, AX, CX, v4, v5, v6, v7); \
	MOV	single, (AX); \
	JMP	done; \
backward: \
	MOV	-w(BX)(CX*1), single; \
	LOAD4(MOV, w, 0, BX, SI, v4, v5, v6, v7); \
	LEAQ	(-4*w)(AX)(CX*1), DI; \
	ANDQ	$-w, DI; \
	SUBQ	AX, DI; \
down: \
	LOAD4(MOV, w, 0, BX, DI, v0, v1, v2, v3); \
	STORE4(MOV, w, 0, AX, DI, v0, v1, v2, v3); \
	SUBQ	$(4*w), DI; \
	JGT	down; \
	STORE4(MOV, w, 0, AX, SI, v4, v5, v6, v7); \
	MOV	single, -w(AX)(CX*1)

// func memmove(to, from unsafe.Pointer, n uintptr)
TEXT ·memmove<ABIInternal>(SB), NOSPLIT, $0-24
	CMPQ	CX, $16
	JHI	over16
	CMPL	CX, $8
	JCS	under8
	ENDS(MOVQ, 8, SI, DI)
	RET
under8:
	CMPL	CX, $4
	JCS	under4
	ENDS(MOVL, 4, SI, DI)
	RET
under4:
	CMPL	CX, $1
	JHI	twoOrThree
	JCS	none
	MOVBLZX	(BX), SI
	MOVB	SI, (AX)
none:
	RET
twoOrThree:
	ENDS(MOVW, 2, SI, DI)
	RET

over16:
	CMPQ	CX, $32
	JHI	over32
	ENDS(MOVUPS, 16, X0, X1)
	RET
over32:
	CMPQ	CX, $64
	JHI	over64
	MOVUPS	16(BX), X2
	MOVUPS	-32(BX)(CX*1), X3
	ENDS(MOVUPS, 16, X0, X1)
	MOVUPS	X2, 16(AX)
	MOVUPS	X3, -32(AX)(CX*1)
	RET

over64:
	XORL	SI, SI
	MOVQ	AX, DX
	SUBQ	BX, DX
	JEQ	none
	CMPQ	CX, $128
	JLS	narrow
	CMPQ	CX, $STRING_OP_MIN
	JCC	huge
vectors:
	CMPB	·useAVX2(SB), $0
	JEQ	narrow
	JMP	·moveWide<ABIInternal>(SB)
narrow:
	LONG(MOVUPS, 16, X0, X1, X2, X3, X4, X5, X6, X7, X8)
done:
	RET

huge:
	// The two ways below do not suit ranges that overlap, which they do if -n < to-from < n.
	LEAQ	(DX)(CX*1), DI
	SHRQ	$1, DI
	CMPQ	DI, CX
	JCS	vectors
	CMPQ	CX, $STREAM_MIN
	JCC	stream
	CMPB	·avoidStringOps(SB), $0
	JNE	vectors
	MOVQ	-8(BX)(CX*1), DX
	MOVQ	DX, -8(AX)(CX*1)
	MOVQ	AX, DI
	MOVQ	BX, SI
	SHRQ	$3, CX
	REP; MOVSQ
	RET

stream:
	// Whole cache lines go straight to memory. The two ends are left to ordinary stores.
	MOVQ	AX, DI
	NEGQ	DI
	ANDL	$63, DI
	LEAQ	-64(CX), DX
line:
	LOAD4(MOVUPS, 16, 0, BX, DI, X0, X1, X2, X3)
	STORE4(MOVNTPS, 16, 0, AX, DI, X0, X1, X2, X3)
	ADDQ	$64, DI
	CMPQ	DI, DX
	JCS	line
	SFENCE	// These stores are otherwise not ordered with later ones.
	JMP	ends

TEXT ·moveWide<ABIInternal>(SB), NOSPLIT, $0-0
	LONG(VMOVDQU, 32, Y0, Y1, Y2, Y3, Y4, Y5, Y6, Y7, Y8)
done:
	VZEROUPPER
	RET
