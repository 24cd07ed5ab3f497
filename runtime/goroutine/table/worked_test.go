package table_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

var workedRecord [32]byte // a global, so that it keeps its address

func TestWorkedRecordMeansWhatTheDocsSay(t *testing.T) {
	page, err := os.ReadFile("../../../docs/format.md")
	check(t, err)
	bits := ""
	for _, row := range regexp.MustCompile("(?m)^\\| (`[01 `]+`) \\|").FindAllSubmatch(page, -1) {
		bits += strings.NewReplacer("`", "", " ", "").Replace(string(row[1]))
	}
	if len(bits) != 15*8 {
		t.Fatalf("the record has %d bits", len(bits))
	}
	for i, bit := range []byte(bits) {
		workedRecord[i/8] |= (bit - '0') << (i % 8)
	}
	*(*uint32)(table.Variables["phrases"]) = 1 // the program is not stripped

	const entry = 0x1000
	f, codeSize, recordSize := table.FuncFromRecord(entry, uintptr(unsafe.Pointer(&workedRecord)))
	if codeSize != 22 || recordSize != 22 || f.ArgsSize() != 8 || f.Kind() != table.Normal {
		t.Errorf("%d bytes of code, %d of record and %d of arguments, of kind %d", codeSize, recordSize, f.ArgsSize(), f.Kind())
	}
	for _, want := range []struct {
		offset, frame uintptr
		line          int
	}{{0, 0, 3}, {1, 8, 3}, {12, 8, 4}, {17, 8, 5}, {20, 8, 5}, {21, 0, 5}} {
		pc := entry + want.offset
		if _, line := f.SiteAt(pc).Position(); line != want.line || f.SPDelta(pc) != want.frame {
			t.Errorf("line %d and a frame of %d, want %+v", line, f.SPDelta(pc), want)
		}
	}
	if locals, args := f.StackMaps(entry + 12); locals.Words != 0 || args.Words != 1 || args.Byte(0) != 1 {
		t.Errorf("the maps are %+v and %+v", locals, args)
	}
}
