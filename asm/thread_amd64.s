//go:build mote

// Thread start, and the few instructions that Go cannot express.

#include "go_asm.h"
#include "textflag.h"

#define SYS_clone	56

// func clone(flags uintptr, mp *m) int
TEXT ·clone<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-24
	MOVQ	AX, DI
	MOVQ	m_g0(BX), R12
	MOVQ	(g_sched+gobuf_sp)(R12), SI	// the new thread's stack
	LEAQ	m_procid(BX), DX	// where the kernel writes its id
	MOVQ	DX, R10	// and clears it when the thread has gone
	LEAQ	(m_tls+threadLocal__size)(BX), R8	// its thread pointer
	MOVL	$SYS_clone, AX
	SYSCALL
	TESTQ	AX, AX
	JEQ	child
	RET
child:
	MOVQ	R12, R14
	JMP	threadEntry<>(SB)

TEXT threadEntry<>(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	XORL	BP, BP
	CALL	·threadMain<ABIInternal>(SB)
	UNDEF

// func pause()
TEXT ·pause<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	PAUSE
	RET

// func cputicks() int64
TEXT ·cputicks<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	RDTSC
	SHLQ	$32, DX
	ADDQ	DX, AX
	RET

// func breakpoint()
TEXT ·breakpoint<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	BYTE	$0xcc
	RET

// func vdsoClock(function, clock uintptr) (sec, nsec int64)
//
// The vDSO is C code, which wants more stack than a goroutine may have, so it borrows g0's.
TEXT ·vdsoClock<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-32
	MOVQ	SP, R12	// C preserves R12 and R14
	MOVQ	g_m(R14), CX
	MOVQ	SP, m_vdsoSP(CX)
	CMPQ	R14, m_curg(CX)
	JNE	call
	MOVQ	m_g0(CX), CX
	MOVQ	(g_sched+gobuf_sp)(CX), SP
call:
	SUBQ	$16, SP
	ANDQ	$~15, SP
	MOVQ	BX, DI
	MOVQ	SP, SI	// the timespec to fill
	CALL	AX
	MOVQ	0(SP), AX
	MOVQ	8(SP), BX
	MOVQ	R12, SP
	XORPS	X15, X15
	RET
