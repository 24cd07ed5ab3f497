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

// newFinalizer checks that fn can take a pointer of type object, and works out how to call it.
func newFinalizer(object *_type, fn *eface) *watcher {
	signature := fn._type.FuncType()
	if signature == nil {
		fatal(joinText("runtime.SetFinalizer: second argument is ", typeString(fn._type), ", not a function"))
	}
	refuse := func(reason string) {
		fatal(joinText("runtime.SetFinalizer: cannot pass ", typeString(object), " to finalizer ", typeString(fn._type), reason))
	}
	if signature.IsVariadic() {
		refuse(" because dotdotdot")
	}
	if signature.InCount != 1 {
		refuse("")
	}

	w := &watcher{kind: watchFinalizer, fn: fn.data, call: callWithFewResults}
	switch parameter := signature.InSlice()[0]; {
	case parameter == object:
	case parameter.Kind() == abi.Pointer && parameter.Elem() == object.Elem() && (!parameter.HasName() || !object.HasName()):
		// assignable, though not identical
	case parameter.Kind() != abi.Interface:
		refuse("")
	case len(parameter.InterfaceType().Methods) == 0:
		w.header = unsafe.Pointer(object)
	default:
		if w.header = unsafe.Pointer(assertE2I2(parameter.InterfaceType(), object)); w.header == nil {
			refuse("")
		}
	}

	results := uintptr(0)
	for _, result := range signature.OutSlice() {
		results += alignUp(result.Size_, ptrSize)
	}
	if results > unsafe.Sizeof(manyResults{}) {
		refuse(" because its results exceed 1 MiB")
	} else if results > unsafe.Sizeof(fewResults{}) {
		w.call = callWithManyResults
	}
	return w
}
