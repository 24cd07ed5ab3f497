//go:build mote && amd64.v2

// The check of the processor's level. It is assembly because any compiled code may use what it checks for.
// The x86-64 psABI lists the features of each level.

#include "textflag.h"

// Bits of CPUID leaf 1's CX, leaf 7's BX and leaf 0x80000001's CX, and of the registers that the kernel saves.
#ifdef GOAMD64_v2
#define BASIC		0x00982201	// SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT
#define EXTENDED	0x01		// LAHF
#define MESSAGE		"This program can only be run on AMD64 processors with v2 microarchitecture support.\n"
#else
#define BASIC		0x38d83201	// those, and FMA, MOVBE, OSXSAVE, AVX, F16C
#define EXTENDED	0x21		// and LZCNT
#endif

#ifdef GOAMD64_v3
#define STRUCTURED	0x00000128	// BMI1, AVX2, BMI2
#define SAVED		0x06		// XMM, YMM
#define MESSAGE		"This program can only be run on AMD64 processors with v3 microarchitecture support.\n"
#endif

#ifdef GOAMD64_v4
#define STRUCTURED	0xd0030128	// those, and AVX-512 F, DQ, CD, BW, VL
#define SAVED		0xe6		// and the mask and ZMM registers
#define MESSAGE		"This program can only be run on AMD64 processors with v4 microarchitecture support.\n"
#endif

#define MESSAGE_LENGTH	84

#define REQUIRE(register, bits) NOTL register; TESTL $bits, register; JNE lacking

// It overwrites AX, BX, CX and DX.
TEXT ·requireCPULevel(SB), NOSPLIT|NOFRAME, $0-0
	MOVL	$1, AX
	CPUID
	REQUIRE(CX, BASIC)
	MOVL	$0x80000001, AX	// every 64-bit processor has this leaf
	CPUID
	REQUIRE(CX, EXTENDED)
#ifndef GOAMD64_v2
	MOVL	$7, AX	// which exists, since OSXSAVE needs leaf 13
	XORL	CX, CX
	CPUID
	REQUIRE(BX, STRUCTURED)
	XORL	CX, CX
	XGETBV
	REQUIRE(AX, SAVED)
#endif
	RET
lacking:
	LEAQ	message<>(SB), SI
	MOVL	$MESSAGE_LENGTH, DX
	JMP	·failToBoot(SB)

DATA	message<>(SB)/MESSAGE_LENGTH, $MESSAGE
GLOBL	message<>(SB), RODATA, $MESSAGE_LENGTH
