package x86

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

func TestAgreesWithTheDisassembler(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	code, compared := make([]byte, 15), 0
	for i := range 300_000 {
		random.Read(code)
		copy(code, []string{"", "\x48", "\x0f", "\x66\x0f", "\x41\x0f", "\x66", "\xf2\x0f", "\x66\x0f\x38", "\x66\x0f\x3a"}[i%9])
		var got Inst
		got.Decode(code)
		// Random bytes include invalid instructions, which the compiler does not write. The disassembler knows little of VEX.
		want, err := x86asm.Decode(code, 64)
		if err != nil || want.Op == 0 || got.Len == 0 || want.Prefix[0].IsVEX() || got.Odd && got.Op >= 0x100 && code[0] != 0xf2 || got.Short && (got.IsJump() || got.IsCall()) {
			continue
		}
		compared++
		distance, relative := want.Args[0].(x86asm.Rel)
		switch {
		case got.Len != want.Len, got.IsCall() != (want.Op == x86asm.CALL):
			t.Fatalf("% x: %+v, want %v of %d bytes", code, got, want, want.Len)
		case relative && want.Op != x86asm.XBEGIN && (got.Disp != int32(distance) || !got.IsJump() && !got.IsCall()):
			t.Fatalf("% x: %+v, want %v", code, got, want)
		}
		for _, arg := range want.Args {
			if mem, ok := arg.(x86asm.Mem); ok && got.Memory && got.Base < PC && mem.Base != x86asm.RAX+x86asm.Reg(got.Base) {
				t.Fatalf("% x: the base is %d, want %v", code, got.Base, mem.Base)
			}
		}
	}
	if compared < 150_000 {
		t.Errorf("only %d instructions compared", compared)
	}
}

func TestVEX(t *testing.T) {
	for code, canFault := range map[string]bool{
		"\xc4\xe2\xf9\xf7\xc3":     false, // SHLXQ AX, BX, AX
		"\xc4\xe2\xf1\xb9\x00":     true,  // VFMADD231SD (AX), X1, X0
		"\xc4\xe3\xfb\xf0\xc3\x07": false, // RORXQ $7, BX, AX
		"\xc5\xfe\x6f\x44\x24\x08": false, // VMOVDQU 8(SP), Y0
		"\xc5\xf8\x77":             false, // VZEROUPPER
	} {
		var inst Inst
		if inst.Decode([]byte(code + "\x90\x90")); inst.Len != len(code) || inst.CanFault() != canFault {
			t.Errorf("% x: %+v", code, inst)
		}
	}
}

func TestEraseLeavesWholeInstructions(t *testing.T) {
	for size := range 40 {
		code := make([]byte, size)
		for Erase(code); len(code) > 0; {
			inst, err := x86asm.Decode(code, 64)
			if err != nil || inst.Op != x86asm.NOP && inst.Op != x86asm.XCHG {
				t.Fatalf("%d bytes end with % x: %v, %v", size, code, inst, err)
			}
			code = code[inst.Len:]
		}
	}
}
