package pack

import (
	"math/rand/v2"
	"testing"
)

func TestCommonFormsAgreeWithTheDecoder(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	code, compared := make([]byte, 15), 0
	for i := range 300_000 {
		random.Read(code)
		if i%2 == 0 {
			code[0] = 0x40 | code[0]&15 // a REX prefix
		}
		// Random bytes include invalid instructions, which the compiler does not write.
		if got, want := decodeCommon(code), decodeAny(code); got.length != 0 && want.length != 0 {
			if compared++; got != want {
				t.Fatalf("% x: %+v, want %+v", code, got, want)
			}
		}
	}
	if compared < 50_000 {
		t.Errorf("only %d instructions compared", compared)
	}
}
