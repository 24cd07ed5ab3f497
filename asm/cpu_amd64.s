//go:build mote

// The two instructions that tell what the processor can do. See runtime/lang/cpu.go.

#include "textflag.h"

// func cpuid(leaf, subleaf uint32) (eax, ebx, ecx, edx uint32)
TEXT ·cpuid<ABIInternal>(SB), NOSPLIT, $0-24
	MOVL	BX, CX
	CPUID
	MOVL	DX, DI	// The other three results are already in place.
	RET

// func enabledRegisters() uint32
TEXT ·enabledRegisters<ABIInternal>(SB), NOSPLIT, $0-4
	XORL	CX, CX
	XGETBV
	MOVL	AX, AX	// shows vet that the result is set
	RET
