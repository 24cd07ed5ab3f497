//go:build mote

// This takes the place of the file in which the standard library makes its system calls. See runtime/system/intercept.go.

#include "textflag.h"

// func Syscall6(num, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2, errno uintptr)
TEXT ·Syscall6<ABIInternal>(SB), NOSPLIT|NOFRAME, $0
	JMP	runtime·programSyscall<ABIInternal>(SB)
