//go:build mote && go1.27

// The hash of raw memory. See runtime/lang/hash_go127.go.

#include "funcdata.h"
#include "textflag.h"

TEXT ·memhash<ABIInternal>(SB), NOSPLIT, $0-32
	JMP	hashInGo<>(SB)

// The frame is for the callee to spill its three arguments to; see hash_amd64.s.
TEXT hashInGo<>(SB), NOSPLIT, $24-0
	NO_LOCAL_POINTERS
	CALL	·memhashInGo<ABIInternal>(SB)
	RET
