//go:build mote

// The function through which the standard library makes every system call. See runtime/system/intercept.go.
//
// Most calls need nothing from the runtime, and pass through no other: after a system call the processor
// mispredicts every return, so each frame on the way would cost as much as the call's own overhead.

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Go passes arguments in AX, BX, CX, DI, SI, R8 and R9. The kernel wants AX, DI, SI, DX, R10, R8 and R9.
#define ENTER_KERNEL \
	MOVQ	DI, DX \
	MOVQ	BX, DI \
	MOVQ	SI, R10 \
	MOVQ	CX, SI \
	SYSCALL

#define EACH_ARGUMENT(DO) DO(AX, 0); DO(BX, 1); DO(CX, 2); DO(DI, 3); DO(SI, 4); DO(R8, 5); DO(R9, 6)
#define SAVE(r, i)	MOVQ r, (CALL_AT+systemCall_words+8*i)(SP)
#define LOAD(r, i)	MOVQ (CALL_AT+systemCall_words+8*i)(SP), r

// The frame is a word in which a callee may spill its argument, and a systemCall.
#define CALL_AT 8

// func Syscall6(number, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr)
TEXT internal∕runtime∕syscall∕linux·Syscall6<ABIInternal>(SB), NOSPLIT, $88
	NO_LOCAL_POINTERS
	MOVQ	g_m(R14), R12
	MOVB	AX, m_call(R12)
	MOVQ	·blockingCalls(SB), R12
	BTQ	AX, R12	// takes the number modulo 64
	JCS	watched
	CMPB	·shortCutsOver(SB), $0
	JNE	direct
	CMPQ	AX, $32
	JAE	watched
	MOVL	$const_transfers, R12
	BTL	AX, R12
	JCC	watched
direct:
	ENTER_KERNEL
results:
	MOVQ	DX, BX
	XORL	CX, CX
	CMPQ	AX, $-const_maxErrno
	JCS	done
	SUBQ	AX, CX
	MOVQ	$-1, AX
	XORL	BX, BX
done:
	RET

watched:
	EACH_ARGUMENT(SAVE)
	LEAQ	CALL_AT(SP), AX
	CALL	·beforeSyscall<ABIInternal>(SB)
	TESTB	AX, AX
	JEQ	made
	EACH_ARGUMENT(LOAD)
	ENTER_KERNEL
	MOVQ	AX, (CALL_AT+systemCall_result)(SP)
made:
	LEAQ	CALL_AT(SP), AX
	CALL	·afterSyscall<ABIInternal>(SB)
	MOVQ	(CALL_AT+systemCall_result)(SP), AX
	LOAD(DX, 3)	// the kernel leaves it as it was
	JMP	results
