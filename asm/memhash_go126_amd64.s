//go:build mote && !go1.27

// The hash of raw memory. See runtime/lang/hash_go126.go.
// AX is the address, BX the seed and CX the size. Nothing outside the range is read.

#include "funcdata.h"
#include "textflag.h"

#define KEY(i) ·hashKeys+(8*(i))(SB)

// FINISH returns the hash of the two words in AX and DX, which hold all of an input of the given size.
#define FINISH(size) \
	XORQ	KEY(1), BX; \
	XORQ	KEY(0), AX; \
	XORQ	BX, DX; \
	MULQ	DX; \
	XORQ	KEY(2), AX; \
	XORQ	KEY(3), DX; \
	XORQ	size, AX; \
	MULQ	DX; \
	XORQ	DX, AX; \
	RET

TEXT ·memhash32<ABIInternal>(SB), NOSPLIT, $0-24
	MOVL	(AX), AX
	MOVL	AX, DX
	FINISH($4)

TEXT ·memhash64<ABIInternal>(SB), NOSPLIT, $0-24
	MOVQ	(AX), AX
	MOVQ	AX, DX
	FINISH($8)

TEXT ·memhash<ABIInternal>(SB), NOSPLIT, $0-32
	CMPQ	KEY(0), $0
	JEQ	first
	CMPQ	CX, $16
	JHI	long
	CMPL	CX, $8
	JCS	under8
	MOVQ	-8(AX)(CX*1), DX
	MOVQ	(AX), AX
	FINISH(CX)
under8:
	CMPL	CX, $4
	JCS	under4
	MOVL	-4(AX)(CX*1), DX
	MOVL	(AX), AX
	FINISH(CX)
under4:
	XORL	DX, DX
	TESTL	CX, CX
	JEQ	gathered
	// The first, middle and last bytes are all there are.
	MOVL	CX, SI
	SHRL	$1, SI
	MOVBLZX	(AX)(SI*1), SI
	MOVBLZX	-1(AX)(CX*1), DI
	MOVBLZX	(AX), DX
	SHLL	$8, SI
	SHLL	$16, DI
	ORL	SI, DX
	ORL	DI, DX
gathered:
	MOVL	DX, AX
	FINISH(CX)
long:
	CMPB	·useAES(SB), $0
	JEQ	2(PC)
	JMP	hashAES<>(SB)
	JMP	hashLong<>(SB)
first:
	JMP	hashFirst<>(SB)

// These frames are for the callee to spill its three arguments to; see hash_amd64.s.

TEXT hashLong<>(SB), NOSPLIT, $24-0
	NO_LOCAL_POINTERS
	CALL	·memhashLong<ABIInternal>(SB)
	RET

TEXT hashFirst<>(SB), NOSPLIT, $24-0
	NO_LOCAL_POINTERS
	CALL	·memhashFirst<ABIInternal>(SB)
	RET

// hashAES deals blocks of 16 bytes to 2, 4 or 8 lanes, even lanes from the front and odd ones from the
// back, until the two ends meet or overlap. Every block goes through two rounds, which spread each bit
// over the lane, before other data joins it. X8 is the round key, made from the seed and the size.

// START gives lanes i and i+1 their keys and first blocks.
#define START(front, back, i) \
	MOVUPS	KEY(2*i), front; \
	MOVUPS	KEY(2*i+2), back; \
	MOVUPS	(8*i)(AX), X9; \
	MOVUPS	(-16-8*i)(DX), X10; \
	XORPS	X9, front; \
	XORPS	X10, back; \
	XORPS	X8, front; \
	XORPS	X8, back; \
	AESENC	X8, front; \
	AESENC	X8, back

// ABSORB gives them two more. A round ends by adding its key, so a block can serve as one.
#define ABSORB(front, back, i) \
	MOVUPS	(8*i)(AX), X9; \
	MOVUPS	(-16-8*i)(DX), X10; \
	AESENC	X9, front; \
	AESENC	X10, back; \
	AESENC	X8, front; \
	AESENC	X8, back

// MERGE gives both lanes a round and adds one to the other.
#define MERGE(from, into) AESENC X8, from; AESENC from, into

TEXT hashAES<>(SB), NOSPLIT, $0-0
	LEAQ	(AX)(CX*1), DX
	MOVQ	BX, X8
	MOVQ	CX, X9
	PUNPCKLQDQ X9, X8
	MOVUPS	KEY(1), X9
	XORPS	X9, X8
	AESENC	X8, X8

	START(X0, X1, 0)
	CMPQ	CX, $32
	JLS	two
	START(X2, X3, 2)
	CMPQ	CX, $64
	JLS	four
	START(X4, X5, 4)
	START(X6, X7, 6)
	SUBQ	$128, CX
	JLS	eight
	PCALIGN	$16
inwards:
	ADDQ	$64, AX
	SUBQ	$64, DX
	ABSORB(X0, X1, 0)
	ABSORB(X2, X3, 2)
	ABSORB(X4, X5, 4)
	ABSORB(X6, X7, 6)
	SUBQ	$128, CX
	JHI	inwards
eight:
	MERGE(X4, X0); MERGE(X5, X1); MERGE(X6, X2); MERGE(X7, X3)
four:
	MERGE(X2, X0); MERGE(X3, X1)
two:
	MERGE(X1, X0)
	AESENC	X8, X0
	AESENC	X8, X0
	MOVQ	X0, AX
	RET
