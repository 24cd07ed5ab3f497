package table

import "unsafe"

// Variables lets tests point the reader at another program's tables.
var Variables = map[string]unsafe.Pointer{
	"funcIndex": unsafe.Pointer(&funcIndex), "initTasks": unsafe.Pointer(&initTasks),
	"typelinks": unsafe.Pointer(&typelinks), "itabs": unsafe.Pointer(&itabs), "roots": unsafe.Pointer(&roots),
	"sources": unsafe.Pointer(&sources), "files": unsafe.Pointer(&files), "phrases": unsafe.Pointer(&phrases),
	"textStart": unsafe.Pointer(&textStart), "textEnd": unsafe.Pointer(&textEnd),
	"imageStart": unsafe.Pointer(&imageStart), "imageEnd": unsafe.Pointer(&imageEnd), "buildID": unsafe.Pointer(&buildID),
}

// Barriers is one more, which only a -lowpause build has.
var Barriers = unsafe.Pointer(&barriers)

// At turns an address into a pointer.
var At = at

// FuncFromRecord reads the record at addr as that of a function at entry.
func FuncFromRecord(entry, addr uintptr) (f Func, codeSize, recordSize uintptr) {
	c := cursorAt(addr)
	codeSize, recordSize = c.number(FuncSize), c.number(RecordSize)
	return Func{entry, record(c)}, codeSize, recordSize
}
