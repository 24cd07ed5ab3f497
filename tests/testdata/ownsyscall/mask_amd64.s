#include "textflag.h"

#define SYS_rt_sigprocmask	14

// func blockedSignals() uint64
TEXT ·blockedSignals(SB), NOSPLIT, $0-8
	XORL	DI, DI
	XORL	SI, SI	// no new mask
	LEAQ	ret+0(FP), DX
	MOVL	$8, R10
	MOVL	$SYS_rt_sigprocmask, AX
	SYSCALL
	RET
