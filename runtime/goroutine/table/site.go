// Source positions and inlining.
//
// A function's position section is a list of rows, each of which starts at an address
// and has a scope and a line. A scope is one function's source as it appears in this
// code: the function's own, or an inlined call, whose parent is the row of the call.
// Row 0 is implied: the entry, in the function's own scope, at its start line.

package table

// A row is the state of a walk through a position section.
type row struct {
	next, end cursor
	index     int
	pc        uintptr
	scope     uintptr // counted from 1 in order of definition; 0 is the function's own
	line      int     // from the start line of the scope's function
	ownLine   int     // line of the latest row in scope 0

	scopes uintptr // how many are defined so far; the latest has this source and parent
	source record
	parent int
}

const never = ^uintptr(0)

// walk reads rows from the first until it finds one. Callers name it in one way, and pass never for the other two:
// the last that starts at or before pc, the one with an index, or the one that defines a scope.
//
//go:nosplit
func (r *row) walk(f Func, pc, index, scope uintptr) {
	*r = row{pc: f.entry}
	r.next, r.end = f.record.section(PositionSection)
	for r.next < r.end && uintptr(r.index) != index && r.scopes != scope {
		start := r.pc + r.next.number(RowAdvance)
		if start > pc {
			return
		}
		r.pc = start
		r.index++
		r.read()
	}
}

// read decodes a row's scope and line.
//
//go:nosplit
func (r *row) read() {
	switch code := r.next.number(RowScope); code {
	case ScopeOwn:
		r.scope = 0
	case ScopeNew:
		r.scopes++
		r.scope = r.scopes
		r.source = record(cursorAt(uintptr(sources) + r.next.number(SourceOffset)))
		r.parent = noParent
		if distance := r.next.signed(ParentRow); distance != 0 {
			r.parent = r.index + distance
		}
	default:
		r.scope = r.scopes - (code - ScopeRecent)
	}
	if Stripped() {
		return
	}
	r.line = r.next.signed(RowLine)
	if r.scope == 0 {
		r.ownLine += r.line
		r.line = r.ownLine
	}
}

const noParent = -1

// A Site is one logical frame: a place in a function that may have been inlined.
// The compiler keeps a struct in registers only up to four fields and four words, hence the nesting.
type Site struct {
	own, source record
	code        struct{ entry, pc uint32 }
	row         struct{ line, parent int32 }
}

// SiteAt returns the innermost logical frame at pc. It is exact at the entry, at the last
// byte of a call and at an instruction that can fault; elsewhere it is the nearest such
// site before pc, but Hidden is right wherever the function may be preempted. In a program that
// can profile itself it is exact everywhere. A Hidden function shows no inlined frames, and
// unless the build is for debugging or profiles, only the line of its entry.
func (f Func) SiteAt(pc uintptr) Site { return f.site(pc, never) }

// site returns the site at pc or at the row with an index; the other argument is never.
//
//go:nosplit
func (f Func) site(pc, index uintptr) Site {
	var r row
	r.walk(f, pc, index, never)
	if pc == never {
		pc = r.pc
	}
	s := Site{own: f.record}
	s.code.entry, s.code.pc, s.row.line = uint32(f.entry), uint32(pc), int32(r.line)
	if r.scope == 0 {
		r.source, r.parent = f.record, noParent
	} else if r.scope != r.scopes {
		r.walk(f, never, never, r.scope)
	}
	s.source, s.row.parent = r.source, int32(r.parent)
	return s
}

// Inlined reports whether the site has a parent in the same physical frame.
func (s Site) Inlined() bool { return s.row.parent != noParent }

// Parent returns the site of the call that was inlined.
func (s Site) Parent() Site {
	return Func{uintptr(s.code.entry), s.own}.site(never, uintptr(s.row.parent))
}

// PC returns an address at which SiteAt, and the linker's own tables, give this site.
func (s Site) PC() uintptr { return uintptr(s.code.pc) }

// Name returns the name of the function itself, whatever is inlined in it.
func (f Func) Name() Text { return Site{source: f.record}.Name() }

// Kind returns the kind of the site's function.
func (s Site) Kind() Kind { return Kind(s.source.attributes() & KindMask) }

// Hidden reports whether tracebacks normally leave the site out.
func (s Site) Hidden() bool { return Flags(s.source.attributes())&Hidden != 0 }

// Name returns the function's name, with any type arguments shortened to "[...]".
func (s Site) Name() Text {
	name, _, _ := s.source.describe()
	return name
}

// Position returns the file and line.
func (s Site) Position() (Text, int) {
	_, file, start := s.source.describe()
	return file, start + int(s.row.line)
}

// StartLine returns the line at which the function's declaration starts.
func (s Site) StartLine() int {
	_, _, start := s.source.describe()
	return start
}

//go:nosplit
func (r record) describe() (name, file Text, startLine int) {
	if Stripped() {
		return
	}
	_, c := r.section(Sections - 1)
	file = Text{uintptr(files) + c.number(FileOffset)}
	startLine = int(c.number(StartLine))
	return Text{uintptr(c+7) / 8}, file, startLine
}
