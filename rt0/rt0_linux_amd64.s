//go:build mote

// The first instructions of every program.

#include "go_asm.h"
#include "textflag.h"

#define SYS_write	1
#define SYS_arch_prctl	158
#define SYS_exit_group	231
#define ARCH_SET_FS	0x1002
#define refusalLength	43

// The kernel starts us with SP at argc; argv, envp and auxv follow it.
TEXT _rt0_amd64_linux(SB), NOSPLIT|NOFRAME, $0
	MOVQ	0(SP), DI	// argc
	LEAQ	8(SP), SI	// argv
	JMP	·rt0_go(SB)

// rt0_go makes this thread fit to run Go code, then boots the runtime. It does not return.
TEXT ·rt0_go(SB), NOSPLIT|NOFRAME|TOPFRAME, $0
	SUBQ	$32, SP	// room for the callees to spill their arguments
	ANDQ	$~15, SP
	MOVQ	DI, R12	// argc and argv, out of the system call's way
	MOVQ	SI, R13

	// g0 stands for the stack that the kernel gave us, and m0 for this thread.
	LEAQ	·g0(SB), R14	// Go code finds its g in R14
	LEAQ	·m0(SB), BX
	MOVQ	SP, (g_stack+stack_hi)(R14)
	MOVQ	SP, (g_sched+gobuf_sp)(R14)
	MOVQ	BX, g_m(R14)
	MOVQ	R14, m_g0(BX)

	// Assembly and signal handlers find the m and g in the two words below the thread pointer.
	MOVQ	BX, (m_tls+threadLocal_m)(BX)
	MOVQ	R14, (m_tls+threadLocal_g)(BX)
	LEAQ	(m_tls+threadLocal__size)(BX), SI
	MOVL	$ARCH_SET_FS, DI
	MOVL	$SYS_arch_prctl, AX
	SYSCALL
	TESTQ	AX, AX
	JNE	refused
#ifndef GOAMD64_v1
	CALL	·requireCPULevel(SB)
#endif

	XORPS	X15, X15	// Go code expects zero here
	MOVQ	R12, AX
	MOVQ	R13, BX
	CALL	·args<ABIInternal>(SB)
	CALL	·osinit<ABIInternal>(SB)
	CALL	·schedinit<ABIInternal>(SB)

	// Make the main goroutine, which has no parent, and let the scheduler find it.
	LEAQ	·mainPC(SB), AX
	CALL	·startMain<ABIInternal>(SB)
	CALL	·mstart<ABIInternal>(SB)
	UNDEF
refused:
	LEAQ	refusal<>(SB), SI
	MOVL	$refusalLength, DX
	JMP	·failToBoot(SB)

DATA	refusal<>(SB)/refusalLength, $"fatal error: system call arch_prctl failed\n"
GLOBL	refusal<>(SB), RODATA, $refusalLength

// failToBoot prints the DX bytes at SI and exits, where Go code cannot run.
TEXT ·failToBoot(SB), NOSPLIT|NOFRAME, $0
	MOVL	$2, DI	// standard error
	MOVL	$SYS_write, AX
	SYSCALL
	MOVL	$1, DI
	MOVL	$SYS_exit_group, AX
	SYSCALL
	UNDEF

// mainPC is a func value for runtime.main: a word that holds its address.
DATA	·mainPC+0(SB)/8, $·main<ABIInternal>(SB)
GLOBL	·mainPC(SB), RODATA, $8
