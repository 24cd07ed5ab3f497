//go:build mote

// Calling morestack for a function whose arguments are in registers.
//
// They have to wait in the caller's frame, where the stack maps describe them. The compiler ends each function with
// its own code for that. Where the arguments are N words in a row, the linker puts a call of morestackN in its place.
// These count as wrappers, so that a profile shows the function that stopped here.

#include "textflag.h"

// The first slot lies above two return addresses: the function's and ours.
#define WORDS1(DO) DO(AX, 16)
#define WORDS2(DO) WORDS1(DO); DO(BX, 24)
#define WORDS3(DO) WORDS2(DO); DO(CX, 32)
#define WORDS4(DO) WORDS3(DO); DO(DI, 40)
#define WORDS5(DO) WORDS4(DO); DO(SI, 48)
#define WORDS6(DO) WORDS5(DO); DO(R8, 56)
#define WORDS7(DO) WORDS6(DO); DO(R9, 64)
#define WORDS8(DO) WORDS7(DO); DO(R10, 72)
#define WORDS9(DO) WORDS8(DO); DO(R11, 80)

#define SPILL(register, offset) MOVQ register, offset(SP)
#define RELOAD(register, offset) MOVQ offset(SP), register

// Only a closure has anything in DX. It enters after the first instruction, which is known.ClosureEntry bytes long.
#define MORESTACK(name, WORDS) \
TEXT name(SB), NOSPLIT|NOFRAME|WRAPPER, $0-0; \
	XORL	DX, DX; \
	WORDS(SPILL); \
	CALL	·morestack(SB); \
	WORDS(RELOAD); \
	RET

MORESTACK(morestack1, WORDS1)
MORESTACK(morestack2, WORDS2)
MORESTACK(morestack3, WORDS3)
MORESTACK(morestack4, WORDS4)
MORESTACK(morestack5, WORDS5)
MORESTACK(morestack6, WORDS6)
MORESTACK(morestack7, WORDS7)
MORESTACK(morestack8, WORDS8)
MORESTACK(morestack9, WORDS9)
