//go:build mote

// The trampolines behind reflect.Value.Call. See runtime/library/reflect_call.go.

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// EACH_ARGUMENT applies INT and FLOAT to the argument registers and their places in the ABI's order.
#define EACH_ARGUMENT(INT, FLOAT) \
	INT(AX, 0); INT(BX, 1); INT(CX, 2); INT(DI, 3); INT(SI, 4); \
	INT(R8, 5); INT(R9, 6); INT(R10, 7); INT(R11, 8); \
	FLOAT(X0, 0); FLOAT(X1, 1); FLOAT(X2, 2); FLOAT(X3, 3); FLOAT(X4, 4); \
	FLOAT(X5, 5); FLOAT(X6, 6); FLOAT(X7, 7); FLOAT(X8, 8); FLOAT(X9, 9); \
	FLOAT(X10, 10); FLOAT(X11, 11); FLOAT(X12, 12); FLOAT(X13, 13); FLOAT(X14, 14)

#define STORE_INT(reg, i)	MOVQ reg, (const_regArgsInts+8*i)(R12)
#define STORE_FLOAT(reg, i)	MOVQ reg, (const_regArgsFloats+8*i)(R12)
#define LOAD_INT(reg, i)	MOVQ (const_regArgsInts+8*i)(R12), reg
#define LOAD_FLOAT(reg, i)	MOVQ (const_regArgsFloats+8*i)(R12), reg

TEXT ·spillArgs(SB), NOSPLIT, $0-0
	EACH_ARGUMENT(STORE_INT, STORE_FLOAT)
	RET

TEXT ·unspillArgs(SB), NOSPLIT, $0-0
	EACH_ARGUMENT(LOAD_INT, LOAD_FLOAT)
	RET

// spillResults is spillArgs, but also copies each result that is a pointer to where the collector looks.
TEXT spillResults<>(SB), NOSPLIT, $0-0
	CALL	·spillArgs(SB)
	MOVWLZX	const_regArgsReturnIsPtr(R12), AX	// a bit for each integer register
next:
	BSFL	AX, CX
	JEQ	done
	BTRL	CX, AX
	MOVQ	const_regArgsInts(R12)(CX*8), DX
	MOVQ	DX, const_regArgsPtrs(R12)(CX*8)
	JMP	next
done:
	RET

// A trampoline copies the arguments into its frame, loads the registers, calls fn, and then saves the
// registers and copies the results back.
// It is marked as a wrapper so that a deferred reflect call can recover.
#define TRAMPOLINE(name, frame) \
TEXT name(SB), WRAPPER, $frame-48; \
	NO_LOCAL_POINTERS; \
	MOVQ	SP, AX; \
	MOVQ	args+16(FP), BX; \
	MOVL	size+24(FP), CX; \
	CALL	·memmove<ABIInternal>(SB); \
	MOVQ	regs+40(FP), R12; \
	CALL	·unspillArgs(SB); \
	MOVQ	fn+8(FP), DX; \
	XORPS	X15, X15; \
	PCDATA	$PCDATA_StackMapIndex, $0; \
	MOVQ	(DX), R12; \
	CALL	R12; \
	MOVQ	regs+40(FP), R12; \
	CALL	spillResults<>(SB); \
	MOVL	resultsOffset+28(FP), DX; \
	MOVQ	args+16(FP), AX; \
	ADDQ	DX, AX; \
	LEAQ	(SP)(DX*1), BX; \
	MOVL	size+24(FP), CX; \
	SUBQ	DX, CX; \
	CALL	·memmove<ABIInternal>(SB); \
	RET

// CHOOSE jumps to a trampoline if its frame is as large as CX.
#define CHOOSE(name, frame) CMPL CX, $frame; JHI 2(PC); JMP name(SB)

#define EACH_FRAME(DO) \
	DO(·call64, 64); \
	DO(·call256, 256); \
	DO(·call1024, 1024); \
	DO(·call4096, 4096); \
	DO(·call16384, 16384); \
	DO(·call65536, 65536); \
	DO(·call262144, 262144); \
	DO(·call1048576, 1048576); \
	DO(·call4194304, 4194304); \
	DO(·call16777216, 16777216); \
	DO(·call67108864, 67108864); \
	DO(·call268435456, 268435456); \
	DO(·call1073741824, 1073741824)

TEXT ·reflectcall(SB), NOSPLIT, $0-48
	MOVL	frameSize+32(FP), CX
	EACH_FRAME(CHOOSE)
	JMP	·callTooLarge(SB)

EACH_FRAME(TRAMPOLINE)
