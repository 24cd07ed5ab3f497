//go:build mote && motelowpause

// The entry to the write barrier. See runtime/gc/barrier.go.

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// Compiled code calls gcWriteBarrierN for room to log N words, and gets its address in R11.
// Every other integer register has to be preserved.
#define BARRIER(name, bytes) \
TEXT name<ABIInternal>(SB), NOSPLIT|NOFRAME, $0; \
	MOVL	$bytes, R11; \
	JMP	reserveLog<>(SB)

BARRIER(·gcWriteBarrier1, 8)
BARRIER(·gcWriteBarrier2, 16)
BARRIER(·gcWriteBarrier3, 24)
BARRIER(·gcWriteBarrier4, 32)
BARRIER(·gcWriteBarrier5, 40)
BARRIER(·gcWriteBarrier6, 48)
BARRIER(·gcWriteBarrier7, 56)
BARRIER(·gcWriteBarrier8, 64)

#define OTHER_REGISTERS(DO) \
	DO(CX, 16); DO(DX, 24); DO(SI, 32); DO(DI, 40); DO(R8, 48); DO(R9, 56); \
	DO(R10, 64); DO(R11, 72); DO(R12, 80); DO(R13, 88); DO(R15, 96)

#define SAVE(register, offset) MOVQ register, offset(SP)
#define RESTORE(register, offset) MOVQ offset(SP), register

// R11 is the bytes wanted.
TEXT reserveLog<>(SB), NOSPLIT, $104-0
	NO_LOCAL_POINTERS
	SAVE(AX, 0)
	SAVE(BX, 8)
retry:
	// The runtime has barriers too, even where the thread has no right to a P's log: in a signal handler,
	// in a system call and between two Ps. Such code drops no pointer to the heap, so its words go nowhere.
	MOVQ	g_m(R14), AX
	CMPQ	R14, m_gsignal(AX)
	JEQ	discard
	MOVQ	m_curg(AX), BX
	TESTQ	BX, BX
	JEQ	3(PC)
	CMPQ	g_syscallsp(BX), $0
	JNE	discard
	MOVQ	m_p(AX), AX
	TESTQ	AX, AX
	JEQ	discard
	CMPB	p_active(AX), $0
	JEQ	discard

	MOVQ	(p_log+barrierLog_used)(AX), BX
	CMPQ	BX, $const_barrierLogFull
	JHI	full
	ADDQ	R11, (p_log+barrierLog_used)(AX)
	LEAQ	(p_log+barrierLog_words)(AX)(BX*1), R11
done:
	RESTORE(AX, 0)
	RESTORE(BX, 8)
	RET
discard:
	LEAQ	discarded<>(SB), R11
	JMP	done
full:
	OTHER_REGISTERS(SAVE)
	CALL	·flushFullLog<ABIInternal>(SB)
	OTHER_REGISTERS(RESTORE)
	JMP	retry

GLOBL discarded<>(SB), NOPTR, $64

// func shade(word uintptr)
TEXT ·shade<ABIInternal>(SB), NOSPLIT, $0-8
	CALL	·gcWriteBarrier1<ABIInternal>(SB)
	MOVQ	AX, 0(R11)
	RET
