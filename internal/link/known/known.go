// Package known lists the symbols that the linker knows by name. Whoever renames one in the runtime changes it here.
package known

import (
	"reflect"
	"strings"
)

// The runtime is package runtime and the packages below these two import paths.
const (
	Subsystems = "vendor/github.com/mote/mote/runtime/" // our own, as they are compiled
	StockParts = "internal/runtime/"                             // those that we take from Go as they are, such as its maps
)

// Functions of the runtime.
const (
	Entry       = "_rt0_amd64_linux"
	LeftOut     = "runtime.leftOut" // the fatal error behind every call of code that is not linked
	DeferReturn = "runtime.deferreturn"
	Morestack   = "runtime.morestack" // also with NoClosure after it
	NoClosure   = "_noctxt"
	NewStack    = "runtime.newstack"
	RuntimeMain = "runtime.main" // calls the initialisers and Main

	// SharedMorestack and a number of words name a routine of asm/morestack_amd64.s. Closures enter it at ClosureEntry.
	SharedMorestack, ClosureEntry = "morestack", 2

	CPUProfiler   = "runtime.SetCPUProfileRate"
	WriteHeapDump = "runtime/debug.WriteHeapDump"
)

// Main is the function that the runtime calls last.
const Main = "main.main"

// What rt0/box.go has for an executable with several tools.
const (
	BoxEntry       = "_rt0_box"
	BoxTools       = "runtime.boxTools"
	ToolMain       = "runtime.toolMain"
	JumpToToolMain = "runtime.jumpToToolMain"
)

// Functions that the unwinder singles out.
const (
	Gopanic         = "runtime.gopanic"
	Sigpanic        = "runtime.sigpanic"
	Panicwrap       = "runtime.panicwrap"
	AsyncPreempt    = "runtime.asyncPreempt"
	MakeFuncStub    = "reflect.makeFuncStub"
	MethodValueCall = "reflect.methodValueCall"
)

// Variables that the linker reads or sets.
const (
	ZeroBase     = "runtime.zerobase"
	WriteBarrier = "runtime.writeBarrier"
	Gates        = "runtime.gates"
	OwnSyscalls  = "runtime.ownSyscalls"
	ModuleData   = "runtime.firstmoduledata"
	Version      = "runtime.buildVersion"
	ModuleInfo   = "runtime.modinfo"
	GOROOT       = "runtime.defaultGOROOT"
	FIPSInfo     = "go:fipsinfo"

	// TableVariable starts the names of those in runtime/goroutine/table/image.go.
	TableVariable      = Subsystems + "goroutine/table."
	BuildID, InitTasks = "buildID", "initTasks" // two of them, which mote's tools read too
)

// A Range is a pair of symbols without contents, which the linker puts around others.
type Range struct{ Start, End string }

// The ranges that programs and tools ask for.
var (
	Code             = Range{"runtime.text", "runtime.etext"}
	Constants        = Range{"runtime.rodata", "runtime.erodata"}
	Types            = Range{"runtime.types", "runtime.etypes"}
	Scalars          = Range{"runtime.noptrdata", "runtime.enoptrdata"}
	Pointers         = Range{"runtime.data", "runtime.edata"}
	ZeroPointers     = Range{"runtime.bss", "runtime.ebss"}
	ZeroScalars      = Range{"runtime.noptrbss", "runtime.enoptrbss"}
	CoverageCounters = Range{"runtime.covctrs", "runtime.ecovctrs"}
	FuzzCounters     = Range{"internal/fuzz._counters", "internal/fuzz._ecounters"}
	FIPSCode         = Range{"go:textfipsstart", "go:textfipsend"}
	FIPSConstants    = Range{"go:rodatafipsstart", "go:rodatafipsend"}
	FIPSScalars      = Range{"go:noptrdatafipsstart", "go:noptrdatafipsend"}
	FIPSPointers     = Range{"go:datafipsstart", "go:datafipsend"}

	Ranges = []Range{
		Code, Constants, Types, Scalars, Pointers, ZeroPointers, ZeroScalars, CoverageCounters, FuzzCounters,
		FIPSCode, FIPSConstants, FIPSScalars, FIPSPointers,
	}
)

// Pclntab is a range that only -debug builds have.
var Pclntab = Range{"runtime.pclntab", "runtime.epclntab"}

// FuncData marks the part of a pclntab from which the offsets of function data count.
const FuncData = "go:func.*"

// The types by which DWARF describes the language's own.
const (
	EmptyInterfaceType, InterfaceType      = "runtime.eface", "runtime.iface"
	ChannelType, WaitQueueType, WaiterType = "runtime.hchan", "runtime.waitq", "runtime.sudog"
	MapType, MapTableType, MapGroupsType   = "internal/runtime/maps.Map", "internal/runtime/maps.table", "internal/runtime/maps.groupsReference"
)

// DebuggersTypes are those that delve and gdb look up, whether or not any variable has them.
var DebuggersTypes = []string{
	"unsafe.Pointer", "uintptr", "internal/abi.Type", "internal/abi.ITab", "internal/abi.Imethod",
	"internal/abi.ArrayType", "internal/abi.ChanType", "internal/abi.FuncType", "internal/abi.InterfaceType",
	"internal/abi.MapType", "internal/abi.PtrType", "internal/abi.SliceType", "internal/abi.StructType",
}

// Asserters take the types of a type assertion.
var Asserters = []string{
	"runtime.panicdottypeE", "runtime.panicdottypeI", "runtime.panicnildottype", "runtime.assertE2I", "runtime.assertE2I2",
}

// What a program does with types shows in whether it links one of these. Not even a profile
// may get them inlined: each is recursive, or defers, or has its body in the runtime.
var (
	HashesFields   = []string{"runtime.typehash", "internal/runtime/maps.mapKeyError2"}
	ComparesFields = []string{"internal/reflectlite.haveIdenticalUnderlyingType"}
	FindsTypes     = []string{"reflect.typelinks", "reflect.compiledTypelinks"}

	// MethodByName calls Method, and Type.Method calls FuncOf. Value.Method matters where it is
	// a function value, since the compiler then neither flags its callers nor inlines it.
	ListsMethods = []string{"reflect.FuncOf", "reflect.StructOf", "reflect.Value.Method"}
)

// TypeLists give all the program's types to a module that links to them.
var TypeLists = []string{"reflect.typelinks", "reflect.typesByString"}

// MethodValueCode is linked by all that handles a reflect.Value, though only Value.Method makes values that need it.
var MethodValueCode = []string{"reflect.makeMethodValue", "reflect.callMethod"}

// CodeForKind is called only with a value of that kind, or of the narrower one.
var CodeForKind = map[reflect.Kind]string{
	reflect.Float64: "fmt.(*pp).fmtFloat", reflect.Complex128: "fmt.(*pp).fmtComplex", reflect.Map: "internal/fmtsort.Sort",
}

// NeedStackChecks are the functions with which a program has other goroutines, or interrupts or moves the main one.
var NeedStackChecks = []string{"runtime.spawn", "runtime.initHeap", "runtime.startThreads"}

// LeaveStack are the functions that go on on the system stack.
var LeaveStack = []string{"runtime.systemstack", "runtime.mcall"}

// The runtime's stackMin is at least FirstStack, and its stackGuard at most StackGuard.
const FirstStack, StackGuard = 2048, 936

// OnlyReturns reports whether a function of the runtime has no effect but its result. Its arguments are a word each.
func OnlyReturns(function string) bool {
	switch function {
	case "runtime.newobject", "runtime.makemap_small", "time.runtimeNano", "syscall.runtime_envs":
		return true
	}
	return strings.HasPrefix(function, "runtime.mallocgc")
}

// NeverReturns reports whether a function that the compiler calls always panics.
func NeverReturns(function string) bool {
	return function == Gopanic || strings.HasPrefix(function, "runtime.panic")
}

// AsksForStack reports whether a function is the one that a failed stack check calls.
func AsksForStack(function string) bool {
	return strings.HasPrefix(function, Morestack) || strings.HasPrefix(function, SharedMorestack) && !strings.Contains(function, ".")
}

// IsRare reports whether most launches make no call of a function that much code refers to.
func IsRare(function string) bool {
	return NeverReturns(function) || AsksForStack(function) || function == "runtime.throw" || function == "runtime.fatal" || function == "runtime.collect"
}

// ManagesWithoutCPUFeatures reports whether a function outside the runtime, which every
// program links, works even if no one has asked the CPU what it can do.
func ManagesWithoutCPUFeatures(function string) bool {
	return function == "memeqbody" || function == "cmpbody" || function == "internal/bytealg.init.0"
}

// InRuntime reports whether a package is a part of the runtime.
func InRuntime(path string) bool { return InOwnRuntime(path) || strings.HasPrefix(path, StockParts) }

// InOwnRuntime is InRuntime for the packages that were written for mote, and so know of its gates.
func InOwnRuntime(path string) bool { return path == "runtime" || strings.HasPrefix(path, Subsystems) }

// NamedInRuntime is InRuntime for a function. It goes by the name, which go:linkname may have put in another package.
// Only assembly routines local to a file, such as memeqbody, have no package, and they count as the runtime's.
func NamedInRuntime(function string) bool {
	return !strings.Contains(function, ".") || strings.HasPrefix(function, "runtime.") || InRuntime(function)
}
