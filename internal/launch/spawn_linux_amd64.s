#include "textflag.h"

#define SYS_dup2	33
#define SYS_vfork	58
#define SYS_execve	59
#define SYS_exit	60

#define REDIRECT(fd) \
	MOVQ	null+16(FP), DI; \
	MOVL	$fd, SI; \
	MOVL	$SYS_dup2, AX; \
	SYSCALL

// func spawn(argv, envp **byte, null uintptr, execErr *syscall.Errno) (pid int)
//
// The child borrows our memory and stack while this thread sleeps in vfork.
// It never returns and writes only *execErr, so we wake to find all as it was.
TEXT ·spawn(SB), NOSPLIT|NOFRAME, $0-40
	MOVL	$SYS_vfork, AX
	SYSCALL
	TESTQ	AX, AX
	JZ	child
	MOVQ	AX, pid+32(FP)
	RET

child:
	REDIRECT(0)
	REDIRECT(1)
	REDIRECT(2)
	MOVQ	argv+0(FP), SI
	MOVQ	(SI), DI	// argv[0] is the path
	MOVQ	envp+8(FP), DX
	MOVL	$SYS_execve, AX
	SYSCALL

	NEGQ	AX	// execve returns only to give a negated errno
	MOVQ	execErr+24(FP), DI
	MOVQ	AX, (DI)
	MOVL	$127, DI
	MOVL	$SYS_exit, AX
	SYSCALL
	INT	$3
