//go:build mote

// Entries to memhash that supply its size. They jump rather than call, as they are on every map's path.
// AX is the address and BX the seed; the size goes in CX.
//
// A Go function may spill its arguments to its caller's frame, and these callers have room for only two.
// So memhash must reach Go code by a call from a frame of its own, never by a jump.

#include "textflag.h"

TEXT ·memhash8<ABIInternal>(SB), NOSPLIT, $0-24
	MOVL	$1, CX
	JMP	·memhash<ABIInternal>(SB)

TEXT ·memhash16<ABIInternal>(SB), NOSPLIT, $0-24
	MOVL	$2, CX
	JMP	·memhash<ABIInternal>(SB)

TEXT ·memhash128<ABIInternal>(SB), NOSPLIT, $0-24
	MOVL	$16, CX
	JMP	·memhash<ABIInternal>(SB)

TEXT ·memhash_varlen<ABIInternal>(SB), NOSPLIT, $0-24
	MOVQ	8(DX), CX
	JMP	·memhash<ABIInternal>(SB)

TEXT ·strhash<ABIInternal>(SB), NOSPLIT, $0-24
	MOVQ	8(AX), CX
	MOVQ	(AX), AX
	JMP	·memhash<ABIInternal>(SB)
