//go:build mote

// Calling a finalizer, whose type is known only when the program runs.

package runtime

import (
	"internal/abi"
	"unsafe"
)

// A finalizer may return anything. Its results and spilled arguments go in the space that its caller
// provides, so any function can be called as one that returns a large enough array.
type (
	fewResults  [256]byte
	manyResults [1 << 20]byte
)

// callFinalizer passes two words, which make an interface. A function that takes a pointer ignores the second.
func callFinalizer[Results any](w *watcher) {
	first := w.arg
	if w.header != nil {
		first = w.header
	}
	(*(*func(first, second unsafe.Pointer) Results)(unsafe.Pointer(&w.fn)))(first, w.arg)
}

func callWithFewResults(w *watcher)  { callFinalizer[fewResults](w) }
func callWithManyResults(w *watcher) { callFinalizer[manyResults](w) }

// newFinalizer works out how to call fn with a pointer of type object. If there is no way, the program ends.
func newFinalizer(object *_type, fn *eface) *watcher {
	if signature := fn._type.FuncType(); signature != nil && signature.InCount == 1 {
		header, fits := passAs(signature.InSlice()[0], object)
		if call := callerFor(signature); fits && call != nil {
			return &watcher{fn: fn.data, call: call, header: header}
		}
	}
	fatal(joinText("runtime.SetFinalizer: ", whyNoFinalizer(fn._type, object)))
	return nil
}

// passAs reports whether a pointer of type object is assignable to a parameter.
// For an interface, it returns the word that goes before the pointer.
func passAs(parameter, object *_type) (header unsafe.Pointer, ok bool) {
	if inter := parameter.InterfaceType(); inter != nil {
		if header = unsafe.Pointer(object); len(inter.Methods) != 0 {
			header = unsafe.Pointer(findItab(inter, object))
		}
		return header, header != nil
	}
	distinctNames := parameter != object && parameter.HasName() && object.HasName()
	return nil, parameter.Kind() == abi.Pointer && parameter.Elem() == object.Elem() && !distinctNames
}

// callerFor returns the function that leaves enough room for a finalizer's results, or nil.
func callerFor(signature *abi.FuncType) func(*watcher) {
	size := uintptr(0)
	for _, result := range signature.OutSlice() {
		size += alignUp(result.Size_, ptrSize)
	}
	switch {
	case size <= unsafe.Sizeof(fewResults{}):
		return callWithFewResults
	case size <= unsafe.Sizeof(manyResults{}):
		return callWithManyResults
	}
	return nil
}

func whyNoFinalizer(fn, object *_type) string {
	signature, reason := fn.FuncType(), ""
	switch {
	case signature == nil:
		return joinText("second argument is ", typeString(fn), ", not a function")
	case callerFor(signature) == nil:
		reason = " because its results exceed 1 MiB"
	case signature.IsVariadic(): // its parameter is a slice, which no pointer fits
		reason = " because dotdotdot"
	}
	return joinText("cannot pass ", typeString(object), " to finalizer ", typeString(fn), reason)
}
