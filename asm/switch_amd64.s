//go:build mote

// Switching between goroutines, and between a goroutine and its thread's system stack.
//
// Go has no callee-saved registers, so at a call a goroutine is just PC, SP and BP: its gobuf.
// The current g is in R14 and in thread-local storage, and every switch updates both.

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

#define SET_G(gp) \
	MOVQ	gp, R14 \
	MOVQ	R14, 0(TLS)

// Saves the caller's state in the current g. Overwrites R12.
#define SAVE_CALLER \
	MOVQ	0(SP), R12 \
	MOVQ	R12, (g_sched+gobuf_pc)(R14) \
	LEAQ	8(SP), R12 \
	MOVQ	R12, (g_sched+gobuf_sp)(R14) \
	MOVQ	BP, (g_sched+gobuf_bp)(R14)

// Moves to the top of the system stack. Overwrites R12.
#define ENTER_G0 \
	MOVQ	g_m(R14), R12 \
	SET_G(m_g0(R12)) \
	MOVQ	(g_sched+gobuf_sp)(R14), SP

// func gogo(buf *gobuf)
TEXT ·gogo<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	SET_G(gobuf_g(AX))
	MOVQ	gobuf_sp(AX), SP
	MOVQ	gobuf_bp(AX), BP
	MOVQ	gobuf_ctxt(AX), DX	// the closure, if the function is only starting
	MOVQ	$0, gobuf_ctxt(AX)
	MOVQ	gobuf_pc(AX), BX
	JMP	BX

// func goswitch(next *g)
TEXT ·goswitch<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	SAVE_CALLER
	MOVQ	R14, BX
	SET_G(AX)
	MOVQ	(g_sched+gobuf_sp)(AX), SP
	MOVQ	$0, g_m(BX)	// from here on another thread may run the old goroutine
	MOVQ	(g_sched+gobuf_bp)(AX), BP
	MOVQ	(g_sched+gobuf_ctxt)(AX), DX
	MOVQ	$0, (g_sched+gobuf_ctxt)(AX)
	// Leave by RET, which keeps the processor's prediction of returns in step.
	MOVQ	(g_sched+gobuf_pc)(AX), BX
	LEAQ	-8(SP), SP
	MOVQ	BX, 0(SP)
	RET

// func mcall(fn func(*g))
TEXT ·mcall<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	SAVE_CALLER
	MOVQ	AX, DX	// the closure
	MOVQ	R14, AX	// its argument
	ENTER_G0
	XORL	BP, BP
	MOVQ	0(DX), BX
	CALL	BX
	UNDEF

// func systemstack(fn func())
TEXT ·systemstack<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-8
	MOVQ	AX, DX
	MOVQ	0(DX), BX
	MOVQ	g_m(R14), R12
	CMPQ	R14, m_curg(R12)
	JEQ	switch
	JMP	BX	// already on a system stack
switch:
	SAVE_CALLER
	ENTER_G0
	CALL	BX
	// The stack may have moved, so take everything from the gobuf.
	MOVQ	g_m(R14), R12
	SET_G(m_curg(R12))
	MOVQ	(g_sched+gobuf_sp)(R14), R12
	LEAQ	-8(R12), SP
	MOVQ	(g_sched+gobuf_bp)(R14), BP
	MOVQ	(g_sched+gobuf_pc)(R14), BX
	MOVQ	BX, 0(SP)
	RET

// A function's prologue calls morestack when SP is below the guard, with its closure in DX.
// newstack resumes the function at the instruction after that call, which jumps back to the check.
TEXT ·morestack(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ	0(TLS), R14	// an assembly function may have used the register
	SAVE_CALLER
	MOVQ	DX, (g_sched+gobuf_ctxt)(R14)
	ENTER_G0
	XORL	BP, BP
	XORPS	X15, X15
	CALL	·newstack<ABIInternal>(SB)
	UNDEF

TEXT ·morestack_noctxt(SB), NOSPLIT|NOFRAME, $0-0
	XORL	DX, DX
	JMP	·morestack(SB)

// Every goroutine's function appears to have been called from here, and returns to goexit+1.
// The NOPs keep that address, and the one before it, inside the function.
TEXT ·goexit(SB), NOSPLIT|NOFRAME|TOPFRAME, $0-0
	BYTE	$0x90
	CALL	·goexit1<ABIInternal>(SB)
	BYTE	$0x90
