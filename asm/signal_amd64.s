//go:build mote

// Between the kernel and the signal handler, and the calls that the handler plants in a goroutine.

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

#define SYS_rt_sigreturn	15

// The kernel calls sigtramp on the signal stack as a C function: signal in DI, siginfo in SI,
// context in DX. It restores every register afterwards, so only the thread's g needs saving.
TEXT ·sigtramp(SB), NOSPLIT|TOPFRAME, $32-0
	NO_LOCAL_POINTERS
	MOVQ	0(TLS), AX
	MOVQ	AX, 24(SP)
	MOVQ	(threadLocal_m-threadLocal__size)(FS), AX
	MOVQ	m_gsignal(AX), R14
	MOVQ	R14, 0(TLS)
	XORPS	X15, X15
	MOVQ	DI, AX
	MOVQ	SI, BX
	MOVQ	DX, CX
	CALL	·sighandler<ABIInternal>(SB)
	MOVQ	24(SP), AX
	MOVQ	AX, 0(TLS)
	RET

// sigtramp returns here. gdb knows a signal frame by this name's ending and these exact instructions.
TEXT ·sigreturn__sigaction(SB), NOSPLIT|NOFRAME, $0
	MOVQ	$SYS_rt_sigreturn, AX
	SYSCALL
	UNDEF

// The faulting code may be assembly that has put R14 and X15 to other uses.
TEXT ·sigpanic0(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ	0(TLS), R14
	XORPS	X15, X15
	JMP	·sigpanic<ABIInternal>(SB)

#define EACH_REGISTER(word, vector) \
	word(AX, 0); word(BX, 8); word(CX, 16); word(DX, 24); word(SI, 32); word(DI, 40) \
	word(R8, 48); word(R9, 56); word(R10, 64); word(R11, 72); word(R12, 80); word(R13, 88) \
	word(R14, 96); word(R15, 104) \
	vector(X0, 112); vector(X1, 128); vector(X2, 144); vector(X3, 160); vector(X4, 176); vector(X5, 192) \
	vector(X6, 208); vector(X7, 224); vector(X8, 240); vector(X9, 256); vector(X10, 272); vector(X11, 288) \
	vector(X12, 304); vector(X13, 320); vector(X14, 336); vector(X15, 352)

#define SAVE_WORD(r, at)	MOVQ r, at(SP)
#define SAVE_VECTOR(r, at)	MOVUPS r, at(SP)
#define LOAD_WORD(r, at)	MOVQ at(SP), r
#define LOAD_VECTOR(r, at)	MOVUPS at(SP), r

// asyncPreempt appears to be called from an arbitrary instruction, so it preserves everything.
// Compiled Go code uses no vector state beyond the X registers, and assembly is never preempted.
TEXT ·asyncPreempt<ABIInternal>(SB), NOSPLIT|NOFRAME, $0-0
	NO_LOCAL_POINTERS
	PUSHQ	BP
	MOVQ	SP, BP
	PUSHFQ
	ADJSP	$368
	NOP	SP	// stops vet from checking offsets against a frame that it cannot see
	EACH_REGISTER(SAVE_WORD, SAVE_VECTOR)
	MOVQ	0(TLS), R14
	XORPS	X15, X15
	CALL	·asyncPreempt2<ABIInternal>(SB)
	EACH_REGISTER(LOAD_WORD, LOAD_VECTOR)
	ADJSP	$-368
	POPFQ
	POPQ	BP
	RET
