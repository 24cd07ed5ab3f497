// The checksum by which Go's cryptographic module verifies its own code and data, as FIPS 140 requires.

package link

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"os"

	"github.com/mote/mote/internal/link/known"
	"github.com/mote/mote/internal/link/object"
)

// The record that the module reads is this text, the checksum, its own address, and the bounds of the module's four ranges.
const fipsMagic = "\xff Go fipsinfo \xff\x00"

var fipsRanges = []known.Range{known.FIPSCode, known.FIPSConstants, known.FIPSScalars, known.FIPSPointers}

// fipsInfo returns nil for a program without the module.
func (l *linker) fipsInfo() *object.Symbol {
	if info := l.program.Mentioned(known.FIPSInfo); info != nil && info.Live {
		return info
	}
	return nil
}

func (l *linker) defineFIPSInfo() {
	info := l.fipsInfo()
	if info == nil {
		return
	}
	at := len(fipsMagic) + sha256.Size
	relocs := []object.Reloc{pointer(at, info, 0)}
	for _, r := range fipsRanges {
		relocs = append(relocs, pointer(at+8, l.markers[r].start, 0), pointer(at+16, l.markers[r].end, 0))
		at += 16
	}
	info.Kind, info.Data, info.Size = object.Scalars, []byte(fipsMagic), at+8
	info.SetRelocs(relocs)
}

func (l *linker) sealFIPSModule() error {
	module := []byte("go fips object v1\n")
	for _, r := range fipsRanges {
		start, end := l.markers[r].start.Addr, l.markers[r].end.Addr
		module = append(binary.BigEndian.AppendUint64(module, end-start), l.bytesAt(start, int(end-start))...)
	}
	if info := l.fipsInfo(); info != nil {
		sum := hmac.New(sha256.New, make([]byte, sha256.Size))
		sum.Write(module)
		copy(l.bytesAt(info.Addr, info.Size)[len(fipsMagic):], sum.Sum(nil))
	}
	if l.fipsObject != "" {
		return os.WriteFile(l.fipsObject, module, 0o666)
	}
	return nil
}
