// Package table reads the tables that the linker puts in every binary in place
// of Go's pclntab and moduledata. docs/format.md describes them.
//
// Nothing here allocates, locks, panics or needs initialising, so any of it may
// run in a signal handler or in the middle of a stack move. Handles hold only
// addresses inside the read-only image. Most functions are nosplit, which spares
// every binary their stack checks.
//
// This file holds what the reader and the linker must agree on.
package table

// A Kind singles out the functions that the unwinder treats specially.
type Kind uint8

const (
	Normal       Kind = iota
	Gopanic           // runtime.gopanic
	Sigpanic          // runtime.sigpanic
	Panicwrap         // runtime.panicwrap
	AsyncPreempt      // runtime.asyncPreempt
	Wrapper           // made by the compiler, or marked WRAPPER in assembly
	ReflectStub       // reflect.makeFuncStub and reflect.methodValueCall
)

// KindMask selects the Kind in a record's attribute byte. The other bits are Flags.
const KindMask = 7

// IsWrapper reports whether tracebacks and recover look through such a function.
func (k Kind) IsWrapper() bool { return k >= Wrapper }

// Flags are properties of a function.
type Flags uint8

const (
	TopFrame  Flags = (KindMask + 1) << iota // unwinding ends here
	SPWrite                                  // sets SP in a way that SPDelta cannot follow
	Internal                                 // named as a part of the runtime
	NoPreempt                                // a signal must not suspend it
	Hidden                                   // Internal, and not exported by package runtime
)

// A Section is one of the optional parts of a function's record.
type Section uint8

// The sections in the order they are stored, the most often read first.
const (
	FrameSection Section = iota
	MapSection
	ObjectSection
	DeferSection
	BoundsSection
	PositionSection
	Sections
)

// An Order is the order of the Exp-Golomb code that stores a field: numbers below
// 1<<order take order+1 bits, and each doubling takes two more.
type Order uint8

// Each order is about the best for its field in the standard library's code.
const (
	FuncSize     Order = 7
	RecordSize   Order = 4
	ArgWords     Order = 1
	SectionSize  Order = 6
	FileOffset   Order = 8
	StartLine    Order = 8
	FrameWords   Order = 3
	FrameOp      Order = 0
	PrologueSize Order = 3
	FrameRun     Order = 6
	MapWords     Order = 1
	MapCount     Order = 2
	MapIndex     Order = 1
	StepShift    Order = 3
	StepRun      Order = 1
	BoundsCode   Order = 11
	ObjectOffset Order = 1
	ObjectSize   Order = 2
	DeferOffset  Order = 7
	RowAdvance   Order = 3
	RowScope     Order = 0
	RowLine      Order = 2
	SourceOffset Order = 10
	ParentRow    Order = 1
	RootWords    Order = 5
	RootRepeats  Order = 0
	BarrierSize  Order = 5
	BarrierGap   Order = 7
)

// GroupSize is the number of functions that share an entry of the index.
const GroupSize = 16

// The operations of a frame section. Each covers a run of bytes of code.
const (
	OpReturn   = iota // the whole frame, then none for the one byte of RET
	OpPrologue        // no frame, then only BP while the SUB that makes the frame runs
	OpBody            // the whole frame
	OpExplicit        // OpExplicit+n: n bytes of frame
)

// SubSize is the length of the instruction that completes a frame once BP is pushed.
func SubSize(frame uintptr) uintptr {
	if frame > 8+128 {
		return 7
	}
	return 4
}

// The scope that a row of a position section belongs to.
const (
	ScopeOwn    = iota // the function's own
	ScopeNew           // one that this row defines
	ScopeRecent        // ScopeRecent+n: the one defined n before the latest
)

// MaxInlineMask is the most words for which a stack object's pointer mask is copied
// into its record. A longer one is replaced by the address of the compiler's.
const MaxInlineMask = 32

// The bytes of a text that do not stand for themselves.
const (
	TextEnd    = 0
	TextEscape = 1    // the next byte stands for itself
	TextPlain  = 0x20 // those between are short for the commonest phrases; from here on, each stands for itself
	TextPhrase = 0x80 // and above: with the next byte, a 15-bit offset into the phrases
)

// ShortPhraseSize is that of the text for a short phrase: a reference and an end. These lie before the phrases, counting backwards.
const ShortPhraseSize = 3
