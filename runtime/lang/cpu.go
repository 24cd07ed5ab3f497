//go:build mote

// Processor features, for the library, for compiled code and for the runtime's own memory routines.
//
// In a virtual machine each CPUID traps to the host and takes microseconds, so we run two, and only in a
// program that can gain from them. Until then every flag is false, which selects code that runs anywhere.

package runtime

import (
	"internal/cpu"
	"internal/goexperiment"
	"unsafe"
)

// Compiled code tests these before it uses the instructions.
var x86HasAVX, x86HasFMA, x86HasPOPCNT, x86HasSSE41 bool

var cpuKnown bool

func cpuid(leaf, subleaf uint32) (eax, ebx, ecx, edx uint32)

// enabledRegisters returns XCR0, which says which registers the kernel saves for us.
func enabledRegisters() uint32

// The words of CPUID's output that we use, as offsets into one string of bits.
const (
	leaf1ECX = 32 * iota
	leaf7EBX
	leaf7ECX
	leaf7EDX
	leaf7Sub1EAX
	unread // always zero
)

// What a feature needs besides its own bit.
const (
	needsNothing = iota
	needsYMM     // the kernel saves 256-bit registers
	needsZMM     // the kernel saves 512-bit registers
)

// A cpuFeature ties a flag in cpu.X86 to a bit of CPUID.
type cpuFeature struct{ flagOffset, bit, needs uint8 }

// cpuOptions are the names by which GODEBUG turns features off, in the order of cpuFeatures.
const cpuOptions = "adx aes erms fsrm pclmulqdq sha vpclmulqdq popcnt sse3 sse41 sse42 ssse3 " +
	"avx avx2 bmi1 bmi2 fma avx512f avx512cd avx512bw avx512dq avx512vl rdtscp"

var cpuFeatures = [...]cpuFeature{
	{uint8(unsafe.Offsetof(cpu.X86.HasADX)), leaf7EBX + 19, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasAES)), leaf1ECX + 25, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasERMS)), leaf7EBX + 9, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasFSRM)), leaf7EDX + 4, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasPCLMULQDQ)), leaf1ECX + 1, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasSHA)), leaf7EBX + 29, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VPCLMULQDQ)), leaf7ECX + 10, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasPOPCNT)), leaf1ECX + 23, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasSSE3)), leaf1ECX + 0, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasSSE41)), leaf1ECX + 19, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasSSE42)), leaf1ECX + 20, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasSSSE3)), leaf1ECX + 9, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX)), leaf1ECX + 28, needsYMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX2)), leaf7EBX + 5, needsYMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasBMI1)), leaf7EBX + 3, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasBMI2)), leaf7EBX + 8, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasFMA)), leaf1ECX + 12, needsYMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512F)), leaf7EBX + 16, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512CD)), leaf7EBX + 28, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512BW)), leaf7EBX + 30, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512DQ)), leaf7EBX + 17, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VL)), leaf7EBX + 31, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasRDTSCP)), unread, needsNothing}, // nothing in the library looks

	// These have no names.
	{uint8(unsafe.Offsetof(cpu.X86.HasOSXSAVE)), leaf1ECX + 27, needsNothing},
	{uint8(unsafe.Offsetof(cpu.X86.HasVAES)), leaf7ECX + 9, needsYMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVXVNNI)), leaf7Sub1EAX + 4, needsYMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasGFNI)), leaf7ECX + 8, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512GFNI)), leaf7ECX + 8, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VAES)), leaf7ECX + 9, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VNNI)), leaf7ECX + 11, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VBMI)), leaf7ECX + 1, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VBMI2)), leaf7ECX + 6, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512BITALG)), leaf7ECX + 12, needsZMM},
	{uint8(unsafe.Offsetof(cpu.X86.HasAVX512VPOPCNTDQ)), leaf7ECX + 14, needsZMM},
}

// initCPUAtBoot is for a program that reads the flags. Any other waits until it hashes, starts a thread,
// collects or allocates a large object. By then wide moves and clears are likely to repay the cost of asking.
//
//go:noinline
func initCPUAtBoot() { initCPU() }

// initCPU fills in the flags. The first call must not run alongside another.
//
//go:noinline
func initCPU() {
	if cpuKnown {
		return
	}
	cpuKnown = true

	var words [8]uint32
	signature, registers := readCPUID(&words)
	off := disabledCPUFeatures()
	x := &cpu.X86
	for i := range cpuFeatures {
		f := &cpuFeatures[i]
		present := words[f.bit/32]>>(f.bit%32)&1 != 0
		allowed := off>>(i&63)&1 == 0
		*(*bool)(add(unsafe.Pointer(x), uintptr(f.flagOffset))) = present && allowed && f.needs <= registers
	}
	x.HasAVX512 = x.HasAVX512F && x.HasAVX512CD && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL
	setNewerCPUFlags(words[leaf7ECX/32])

	x86HasAVX, x86HasFMA, x86HasPOPCNT, x86HasSSE41 = x.HasAVX, x.HasFMA, x.HasPOPCNT, x.HasSSE41
	useAVX2 = x.HasAVX && x.HasAVX2
	// AMD's processors (family 15 and up) also claim fast string instructions, but lose to a vector loop.
	const intelFamily = 6
	fastStringOps := signature>>8&15 == intelFamily && x.HasERMS && x.HasFSRM
	avoidStringOps = useAVX2 && !fastStringOps
}

// readCPUID returns the processor's signature, and the most that a feature may need.
func readCPUID(words *[8]uint32) (signature uint32, registers uint8) {
	const osxsave, ymmState, zmmState = 1 << 27, 0x06, 0xe6

	signature, _, words[leaf1ECX/32], _ = cpuid(1, 0)
	if words[leaf1ECX/32]&osxsave == 0 {
		return signature, needsNothing
	}
	// XSAVE is described by leaf 13, so there is no need to ask whether leaf 7 exists.
	var subleaves uint32
	subleaves, words[leaf7EBX/32], words[leaf7ECX/32], words[leaf7EDX/32] = cpuid(7, 0)
	if goexperiment.SIMD && subleaves >= 1 {
		words[leaf7Sub1EAX/32], _, _, _ = cpuid(7, 1)
	}
	if saved := enabledRegisters(); saved&zmmState == zmmState {
		registers = needsZMM
	} else if saved&ymmState == ymmState {
		registers = needsYMM
	}
	return signature, registers
}

// disabledCPUFeatures returns a bit for each of cpuFeatures that GODEBUG turns off. Later settings win.
func disabledCPUFeatures() (off uint64) {
	for list := startupGodebug(); list != ""; {
		var key, value string
		key, value, list = nextSetting(list)
		group, name, _ := cut(key, '.')
		if group != "cpu" {
			continue
		}
		switch features := cpuFeaturesNamed(name); {
		case value != "on" && value != "off":
			print(`GODEBUG: value "`, value, `" not supported for cpu option "`, name, "\"\n")
		case features == 0:
			print(`GODEBUG: unknown cpu feature "`, name, "\"\n")
		case value == "off":
			off |= features
		default:
			off &^= features
		}
	}
	return off
}

func cpuFeaturesNamed(name string) (features uint64) {
	for rest, bit := cpuOptions, uint64(1); rest != ""; bit <<= 1 {
		var option string
		if option, rest, _ = cut(rest, ' '); name == option || name == "all" {
			features |= bit
		}
	}
	return features
}
