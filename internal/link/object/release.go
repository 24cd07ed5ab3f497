// What differs between the releases of Go.

package object

import (
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Release describes the toolchain that compiled a program.
type Release struct {
	Version     string   // as in "go1.26.8"
	Experiments []string // all that are on

	number         string   // as in "1.26"
	defaults       []string // the experiments that are on unless the user says otherwise
	unitOffset     uint16   // the number of that kind of relocation, which those of other kinds follow
	guardsAssembly bool     // the limits on go:linkname cover references to and from assembly

	// Besides those marked by go:linkname, symbols with these flags can be linked to: by any package, and by standard ones.
	offered, offeredToStandard Flags
}

var releases = []Release{
	{
		number: "1.26", unitOffset: 95, offered: 1 << 13, // wrappers for the other ABI
		defaults: strings.Fields("regabiwrappers regabiargs dwarf5 greenteagc randomizedheapbase64"),
	},
	{
		number: "1.27", unitOffset: 98, guardsAssembly: true, offeredToStandard: 1 << 13, // go:linknamestd
		defaults: strings.Fields("regabiwrappers regabiargs dwarf5 jsonv2 greenteagc randomizedheapbase64 sizespecializedmalloc"),
	},
}

// releaseOf reads the first line of an object, as in "linux amd64 go1.26.8 GOAMD64=v1 X:dwarf5,greenteagc".
func releaseOf(toolchain string) (*Release, error) {
	rest, forUs := strings.CutPrefix(toolchain, "linux amd64 ")
	full, settings, _ := strings.Cut(rest, " GOAMD64=")
	first, _, _ := strings.Cut(full, " ") // a distribution may add words
	for _, r := range releases {
		if forUs && version.Lang(first) == "go"+r.number {
			_, experiments, _ := strings.Cut(settings, " X:")
			r.Version, r.Experiments = full, strings.Split(experiments, ",")
			return &r, nil
		}
	}
	return nil, fmt.Errorf("it was compiled for %q, not by Go 1.26 or 1.27 for linux amd64", toolchain)
}

// BuildVersion returns what runtime.Version does: the version, and how the experiments differ from the usual.
func (r *Release) BuildVersion() string {
	var changes []string
	for _, name := range r.Experiments {
		if !slices.Contains(r.defaults, name) {
			changes = append(changes, name)
		}
	}
	for _, name := range r.defaults {
		if !slices.Contains(r.Experiments, name) {
			changes = append(changes, "no"+name)
		}
	}
	switch {
	case changes == nil:
		return r.Version
	case strings.Contains(r.Version, "-"):
		return r.Version + " X:" + strings.Join(changes, ",")
	}
	return r.Version + "-X:" + strings.Join(changes, ",")
}

func (r *Release) relocKind(number uint16) RelocKind {
	const initsFirst, firstIndex, lastIndex = 4, 5, 8 // an index has one of four widths
	switch after := int(number) - int(r.unitOffset); {
	case after == 0:
		return UnitOffset
	case after == initsFirst:
		return InitsFirst
	case firstIndex <= after && after <= lastIndex:
		return AddressIndex
	}
	return RelocKind(min(number, uint16(UnitOffset-1)))
}

// builtins returns the list by which objects name the runtime's best known symbols. It is compiled into the tools,
// so their source has the last word. Some installations lack that, and get the list that the release first had.
func (r *Release) builtins(goroot string) (names []name) {
	source, err := os.ReadFile(filepath.Join(goroot, "src/cmd/internal/goobj/builtinlist.go"))
	if err != nil {
		return r.usualBuiltins()
	}
	for line := range strings.Lines(string(source)) { // as in {"runtime.newobject", 1},
		if parts := strings.Split(line, `"`); len(parts) == 3 && strings.HasSuffix(parts[0], "{") {
			names = append(names, name{parts[1], ABI(strings.Count(parts[2], "1"))})
		}
	}
	return names
}

func (r *Release) usualBuiltins() (names []name) {
	for word := range strings.FieldsSeq(builtinNames) {
		word = strings.TrimPrefix(word, r.number+"=")
		switch text, isABI0 := strings.CutSuffix(word, "/0"); {
		case strings.Contains(word, "="):
		case strings.HasPrefix(word, "type:"):
			names = append(names, name{strings.ReplaceAll(word, "_", " "), ABI0})
		case isABI0:
			names = append(names, name{"runtime." + text, ABI0})
		default:
			names = append(names, name{"runtime." + text, ABIInternal})
		}
	}
	return names
}

// builtinNames has "/0" after a name of ABI0, and a release's number before one that only it has.
const builtinNames = `
newobject mallocgc panicdivide panicshift panicmakeslicelen panicmakeslicecap throwinit panicwrap gopanic gorecover goschedguarded
goPanicIndex goPanicIndexU goPanicSliceAlen goPanicSliceAlenU goPanicSliceAcap goPanicSliceAcapU goPanicSliceB goPanicSliceBU
goPanicSlice3Alen goPanicSlice3AlenU goPanicSlice3Acap goPanicSlice3AcapU goPanicSlice3B goPanicSlice3BU goPanicSlice3C
goPanicSlice3CU goPanicSliceConvert printbool printfloat64 printfloat32 printint printhex printuint printcomplex128 printcomplex64
printstring printquoted printpointer printuintptr printiface printeface printslice printnl printsp printlock printunlock
concatstring2 concatstring3 concatstring4 concatstring5 concatstrings concatbyte2 concatbyte3 concatbyte4 concatbyte5 concatbytes
cmpstring intstring slicebytetostring slicebytetostringtmp slicerunetostring stringtoslicebyte stringtoslicerune slicecopy
decoderune countrunes convT convTnoptr convT16 convT32 convT64 convTstring convTslice assertE2I assertE2I2 panicdottypeE
panicdottypeI panicnildottype typeAssert interfaceSwitch ifaceeq efaceeq panicrangestate deferrangefunc rand rand32 makemap64
makemap makemap_small mapaccess1 mapaccess1_fast32 mapaccess1_fast64 mapaccess1_faststr mapaccess1_fat mapaccess2
mapaccess2_fast32 mapaccess2_fast64 mapaccess2_faststr mapaccess2_fat mapassign mapassign_fast32 mapassign_fast32ptr
mapassign_fast64 mapassign_fast64ptr mapassign_faststr mapIterStart mapdelete mapdelete_fast32 mapdelete_fast64 mapdelete_faststr
mapIterNext mapclear makechan64 makechan chanrecv1 chanrecv2 chansend1 closechan chanlen chancap writeBarrier/0 typedmemmove
typedmemclr typedslicecopy selectnbsend selectnbrecv selectsetpc selectgo block makeslice makeslice64 makeslicecopy growslice
1.27=growsliceBuf 1.27=growsliceBufNoAlias 1.27=growsliceNoAlias unsafeslicecheckptr panicunsafeslicelen panicunsafeslicenilptr
unsafestringcheckptr panicunsafestringlen panicunsafestringnilptr 1.27=moveSlice 1.27=moveSliceNoScan 1.27=moveSliceNoCap
1.27=moveSliceNoCapNoScan memmove memclrNoHeapPointers memclrHasPointers memequal memequal0 memequal8 memequal16 memequal32
memequal64 memequal128 f32equal f64equal c64equal c128equal strequal interequal nilinterequal memhash memhash0 memhash8 memhash16
memhash32 memhash64 memhash128 f32hash f64hash c64hash c128hash strhash interhash nilinterhash int64div uint64div int64mod
uint64mod float64toint64 float64touint64 float64touint32 int64tofloat64 int64tofloat32 uint64tofloat64 uint64tofloat32
uint32tofloat64 complex128div racefuncenter racefuncexit raceread racewrite racereadrange racewriterange msanread msanwrite
msanmove asanread asanwrite checkptrAlignment checkptrArithmetic libfuzzerTraceCmp1 libfuzzerTraceCmp2 libfuzzerTraceCmp4
libfuzzerTraceCmp8 libfuzzerTraceConstCmp1 libfuzzerTraceConstCmp2 libfuzzerTraceConstCmp4 libfuzzerTraceConstCmp8
libfuzzerHookStrCmp libfuzzerHookEqualFold addCovMeta 1.27=x86HasAVX/0 1.27=x86HasFMA/0 x86HasPOPCNT/0 x86HasSSE41/0
1.26=x86HasFMA/0 armHasVFPv4/0 arm64HasATOMICS/0 loong64HasLAMCAS/0 loong64HasLAM_BH/0 1.27=loong64HasDBAR_HINTS/0 loong64HasLSX/0
riscv64HasZbb/0 asanregisterglobals 1.27=KeepAlive deferproc deferprocStack deferreturn newproc panicoverflow sigpanic
1.26=gcWriteBarrier 1.27=gcWriteBarrier1 1.27=gcWriteBarrier2 1.27=gcWriteBarrier3 1.27=gcWriteBarrier4 1.27=gcWriteBarrier5
1.27=gcWriteBarrier6 1.27=gcWriteBarrier7 1.27=gcWriteBarrier8 duffzero duffcopy morestack/0 morestackc/0 morestack_noctxt/0
1.27=retpolineAX/0 1.27=retpolineCX/0 1.27=retpolineDX/0 1.27=retpolineBX/0 1.27=retpolineBP/0 1.27=retpolineSI/0
1.27=retpolineDI/0 1.27=retpolineR8/0 1.27=retpolineR9/0 1.27=retpolineR10/0 1.27=retpolineR11/0 1.27=retpolineR12/0
1.27=retpolineR13/0 1.27=retpolineR14/0 1.27=retpolineR15/0 1.27=tls_g/0 type:int8 type:*int8 type:uint8 type:*uint8 type:int16
type:*int16 type:uint16 type:*uint16 type:int32 type:*int32 type:uint32 type:*uint32 type:int64 type:*int64 type:uint64
type:*uint64 type:float32 type:*float32 type:float64 type:*float64 type:complex64 type:*complex64 type:complex128 type:*complex128
type:unsafe.Pointer type:*unsafe.Pointer type:uintptr type:*uintptr type:bool type:*bool type:string type:*string type:error
type:*error type:func(error)_string type:*func(error)_string
`
