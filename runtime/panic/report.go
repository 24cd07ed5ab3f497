//go:build mote

// The text of a panic that nothing recovers.
//
// Every program that can panic links this, so it does without the heap, itabs and type switches.

package runtime

import (
	"internal/abi"
	"internal/runtime/sys"
	"unsafe"
)

// fatalpanic reports a panic that nothing recovered.
//
//go:noinline
func fatalpanic(p *_panic) {
	gp := getg()
	if crash.panicking == gp {
		const problem = "panic while printing panic value: "
		if text, ok := p.arg.(string); ok {
			throw(joinText(problem, text))
		}
		throw(joinText(problem, "type ", typeString(efaceOf(&p.arg)._type)))
	}
	crash.panicking = gp // Error and String methods are the program's code, so call them before crashing
	for q := p; q != nil; q = q.link {
		if !q.noteRepeat() {
			q.arg = describePanic(q.arg)
		}
	}
	pc, sp := sys.GetCallerPC(), sys.GetCallerSP()
	systemstack(func() {
		beginCrash(gp, pc, sp)
		crash.panicking = gp // another goroutine may have got as far as describing its own
		p.print()
		endCrash(gp, 0)
	})
}

// noteRepeat reports whether p has the value of the panic before it, and marks that one if so.
func (p *_panic) noteRepeat() bool {
	repeats := p.link != nil && *efaceOf(&p.link.arg) == *efaceOf(&p.arg)
	if repeats {
		p.link.repanicked = true
	}
	return repeats
}

// printInterruptedPanics goes before a fatal error in a deferred call. It is too late to call the values' methods.
//
//go:noinline
func printInterruptedPanics(p *_panic) {
	for q := p; q != nil; q = q.link {
		q.noteRepeat()
	}
	p.print()
	printstring("\t")
}

// describePanic returns the text of an error or a Stringer, and any other value as it is.
// It calls the method through an itab of its own making, in its frame.
func describePanic(value any) any {
	var tab itab
	var text string
	receiver := iface{(*itab)(noescape(unsafe.Pointer(&tab))), efaceOf(&value).data}
	// Each method is called through its own interface, which is what makes the linker keep it.
	if tab.Fun[0] = textMethod(efaceOf(&value)._type, "Error"); tab.Fun[0] != 0 {
		text = (*(*error)(unsafe.Pointer(&receiver))).Error()
	} else if tab.Fun[0] = textMethod(efaceOf(&value)._type, "String"); tab.Fun[0] != 0 {
		text = (*(*interface{ String() string })(unsafe.Pointer(&receiver))).String()
	} else {
		return value
	}
	// No conversion to an interface, which would link the heap. The collector does not see the box, so
	// the text is copied too.
	boxed, copied := persistentNew[string](), persistentalloc(uintptr(len(text)))
	copyString(copied, text)
	*boxed = stringAt(copied, len(text))
	value = "" // for its type
	efaceOf(&value).data = unsafe.Pointer(boxed)
	return value
}

// textMethod returns the code of t's method of that name, if it is a func() string, or else 0.
func textMethod(t *_type, name string) uintptr {
	if t == nil || t.TFlag&abi.TFlagUncommon == 0 {
		return 0
	}
	signature := unsafe.Pointer(abi.TypeFor[func() string]())
	for _, method := range t.Uncommon().Methods() {
		if dataAtOffset(int32(method.Mtyp)) == signature && textAtOffset(method.Name) == name {
			return uintptr(codeAtOffset(method.Ifn))
		}
	}
	return 0
}

// print prints the chain of panics, oldest first. It may be too long for recursion on the system stack.
func (p *_panic) print() {
	for printed := (*_panic)(nil); printed != p; {
		q, older := p, printed
		for q.link != older {
			q = q.link
		}
		printed = q
		if older != nil && older.repanicked {
			continue // the same value again
		}
		if older != nil && !older.goexit {
			printstring("\t")
		}
		if q.goexit {
			continue
		}
		printstring("panic: ")
		printpanicval(q.arg)
		if q.recovered && q.repanicked {
			printstring(" [recovered, repanicked]")
		} else if q.recovered {
			printstring(" [recovered]")
		}
		printnl()
	}
}

// printindented prints s with a tab after each newline, so that a panic's text cannot pass for a traceback.
func printindented(s string) {
	for {
		line, rest, more := cut(s, '\n')
		printstring(line)
		if !more {
			return
		}
		printstring("\n\t")
		s = rest
	}
}

// printpanicval prints the argument of panic. A value of a predeclared type stands alone, one of a type
// defined from it is written as a conversion, and of any other only the type and address are shown.
func printpanicval(v any) {
	t, data := efaceOf(&v)._type, efaceOf(&v).data
	if t == nil {
		printstring("nil")
		return
	}
	name, kind := typeString(t), t.Kind()
	if kind > abi.Complex128 && kind != abi.String {
		printstring("(")
		printstring(name)
		printstring(") ")
		printpointer(data)
		return
	}
	opening, closing := "", ""
	if _, _, defined := cut(name, '.'); defined {
		printstring(name)
		if kind == abi.String {
			opening, closing = `("`, `")`
		} else if kind < abi.Complex64 {
			opening, closing = "(", ")"
		}
	}
	printstring(opening)
	printBasic(data, kind, t.Size_)
	printstring(closing)
}

// printBasic prints the boolean, number or string at p.
func printBasic(p unsafe.Pointer, kind abi.Kind, size uintptr) {
	switch {
	case kind == abi.Bool:
		printbool(*(*bool)(p))
	case kind <= abi.Int64:
		unused := (64 - 8*size) & 63
		printint(int64(loadUnsigned(p, size)<<unused) >> unused)
	case kind <= abi.Uintptr:
		printuint(loadUnsigned(p, size))
	case kind <= abi.Complex128:
		printFloatValue(p, kind)
	default:
		printindented(*(*string)(p))
	}
}

//go:noinline
func printFloatValue(p unsafe.Pointer, kind abi.Kind) { printFloats(p, kind) }
