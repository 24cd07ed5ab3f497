// Finding the stack checks that can go, because the call graph bounds what is used before the next one.
//
// A function without its check is as if the compiler had inlined it, but for its frame, which lies in the reserve
// below the stack's limit (see nosplit.go). Package compact removes the instructions.

package link

import (
	"slices"

	"github.com/mote/mote/internal/link/compact"
	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
	"github.com/mote/mote/internal/link/parallel"
	"github.com/mote/mote/internal/link/tables"
)

// uncheckedRoom is the part of the reserve that such frames may take. The rest is for a signal that preempts them.
const uncheckedRoom = stackReserve - 512

// A checkRemover knows how much stack each function takes before a check, now that some have none.
type checkRemover struct {
	uses map[*object.Symbol]int

	// indirectUse is the most that a function may take if its address is taken, and so what an indirect call counts for.
	// One that makes such a call itself takes more, so no cycle can go without a check.
	indirectUse int
}

// removeChecks flags every function that may lose its check, and then takes the flag from those that have to keep it.
func (l *linker) removeChecks() error {
	if !l.compacts() {
		return nil
	}
	parallel.All(l.live, func(s *object.Symbol) {
		s.Unchecked = s.Kind == object.Code && (l.stackIsBounded || mayLoseCheck(s))
	})
	if l.stackIsBounded {
		return nil
	}
	c := checkRemover{map[*object.Symbol]int{}, max(uncheckedRoom-l.depthAtIndirectCalls(), returnAddressSize)}
	for _, s := range l.live {
		if s.Unchecked {
			c.use(s)
		}
	}
	return nil
}

// depthAtIndirectCalls returns the most of the reserve that nosplit functions have in use at one.
func (l *linker) depthAtIndirectCalls() (depth int) {
	const mark = 1 << 20 // so large that a use shows whether it includes this
	c := checkRemover{map[*object.Symbol]int{}, mark}
	for _, s := range l.live {
		if s.Kind == object.Code && s.Is(object.NoSplit) && c.use(s) != endless {
			depth = max(depth, c.use(s)-mark)
		}
	}
	return depth
}

// mayLoseCheck excludes the code that a signal cannot preempt, for which the check is the only way,
// and what a nosplit function calls, when much of the reserve may be in use.
func mayLoseCheck(function *object.Symbol) bool {
	return compact.HasSmallFrameCheck(function.Data) && !function.Is(object.NoSplitCallee|object.NoSplit) &&
		!function.Def.File.IsAssembly() && !tables.IsNeverPreempted(function.Name)
}

// needsNoMoreStack reports whether a function goes straight to the system stack.
func needsNoMoreStack(function *object.Symbol) bool {
	return function.Is(object.NoSplit) && (known.AsksForStack(function.Name) || slices.Contains(known.LeaveStack, function.Name))
}

// use decides about a function once it has about its callees. It takes nil for the target of an indirect call.
func (c *checkRemover) use(function *object.Symbol) int {
	switch {
	case function == nil:
		return c.indirectUse
	case !function.Unchecked && !function.Is(object.NoSplit):
		return returnAddressSize
	}
	if use, seen := c.uses[function]; seen {
		return use
	}
	c.uses[function] = endless // so that one function of each cycle keeps its check
	use, room := 0, uncheckedRoom
	if !needsNoMoreStack(function) {
		use = deepest(function, c.use).bytes
	}
	if function.Is(object.AddressTaken) {
		room = c.indirectUse
	}
	switch {
	case function.Def.File.IsModuleAssembly(): // which may jump anywhere
		use = max(use, c.indirectUse)
	case function.Unchecked && use > room:
		function.Unchecked = false
		use = returnAddressSize
	}
	c.uses[function] = use
	return use
}

// boundStack spares a program all checks, and the copying of stacks, if its one goroutine can never fill its first stack.
func (l *linker) boundStack() {
	l.stackIsBounded = l.compacts() && len(l.tools) == 0 && !l.search.LinksAny(known.NeedStackChecks) && l.fitsFirstStack()
	if !l.stackIsBounded {
		l.search.LetStacksGrow()
	}
}

func (l *linker) fitsFirstStack() bool {
	uses := map[*object.Symbol]int{}
	var of func(function *object.Symbol) int
	of = func(function *object.Symbol) int {
		switch {
		case function == nil || function.Kind != object.Code || function.Def.File.IsModuleAssembly():
			return endless
		case !function.Live:
			return returnAddressSize + of(l.program.Func(known.LeftOut))
		case needsNoMoreStack(function):
			return 0
		}
		if _, seen := uses[function]; !seen {
			uses[function] = endless // should it call itself
			uses[function] = deepest(function, of).bytes
		}
		return uses[function]
	}
	started := of(l.program.Func(known.Main))
	for _, init := range l.search.Inits(l.program.Package("main")) {
		started = max(started, of(init))
	}
	use := deepest(l.program.Func(known.RuntimeMain), func(callee *object.Symbol) int {
		if callee == nil {
			return started
		}
		return of(callee)
	})
	// A check that stays, as in assembly, must not fail. A fault ends the program in the runtime, whose checks all go.
	const firstFrame = 64 // at most, with the return addresses
	depth := firstFrame + use.bytes
	return depth <= known.FirstStack-known.StackGuard && depth+of(l.program.Func(known.Sigpanic)) <= known.FirstStack
}
