package table_test

import (
	"testing"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/runtime/goroutine/table"
)

// Wherever a signal may suspend a function with barriers, InBarrier agrees with the compiler.
func TestBarriers(t *testing.T) {
	const unsafePoint = -2
	path := build(t, "", "-lowpause", "-debug")
	b := parse(t, path)
	load(t, path, b)
	variable, ok := b.Symbol(known.TableVariable + "barriers")
	if !ok {
		t.Fatal("the subject has no table of barriers")
	}
	*(*uint64)(table.Barriers) = *(*uint64)(table.At(uintptr(variable.Value)))

	inside := 0
	for _, f := range b.Funcs {
		if table.Find(uintptr(f.Entry)).Is(table.NoPreempt) {
			continue
		}
		for offset := range f.Code {
			got, want := table.InBarrier(uintptr(f.Entry)+uintptr(offset)), f.Unsafe.At(offset) == unsafePoint
			if stackCheck := f.SPDelta.At(offset) == 0; got != want && !(want && stackCheck) {
				t.Fatalf("%s+%d: InBarrier = %v", f.Name, offset, got)
			}
			if got {
				inside++
			}
		}
	}
	if inside == 0 || table.InBarrier(0) || table.InBarrier(1<<40) {
		t.Errorf("%d bytes are in barriers, or else an address outside the code is", inside)
	}
}
