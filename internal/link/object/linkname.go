// The limits that Go sets on go:linkname, so that a program which mote links also builds with the go command.

package object

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/parallel"
)

// reservedNames lists, for each package, the names that no other may link to. A name without a dot is the package's own.
var reservedNames = map[string]string{
	"crypto/fips140":                "isBypassed setBypass unsetBypass",
	"crypto/internal/fips140":       "fatal getIndicator setIndicator",
	"crypto/internal/fips140/check": "go:fipsinfo",
	"crypto/internal/sysrand":       "fatal",
	"crypto/rand":                   "fatal",
	"crypto/subtle":                 "setDITEnabled setDITDisabled",
	"internal/runtime/cgroup":       "throw",
	"internal/runtime/maps":         "errNilAssign fatal newarray newobject rand typedmemclr typedmemmove typeString",
	"internal/sync":                 "fatal throw runtime_canSpin runtime_doSpin runtime_nanotime runtime_Semrelease runtime_SemacquireMutex",
	"internal/synctest":             "Run Wait acquire release inBubble IsInBubble associate disassociate isAssociated",
	"iter":                          "runtime.coroswitch runtime.newcoro",
	"reflect":                       "runtime.getStaticuint64s",
	"runtime": "mapaccess1 mapaccess1_fast32 mapaccess1_fast64 mapaccess1_faststr " +
		"mapdelete_fast32 mapdelete_fast64 mapdelete_faststr addmoduledata",
	"runtime/pprof":      "runtime_goroutineLeakGC runtime_goroutineleakcount runtime.pprof_goroutineLeakProfileWithLabels",
	"runtime/trace":      "runtime_readTrace runtime_traceClockUnitsPerSecond",
	"sync":               "runtime_SemacquireWaitGroup",
	"sync_test":          "runtime_blockUntilEmptyCleanupQueue",
	"syscall":            "runtimeClearenv",
	"testing/cryptotest": "crypto/internal/rand.SetTestingReader testing.checkParallel",
	"testing/synctest":   "testingSynctestTest",
	"time":               "runtimeNow runtimeNano runtimeIsBubbled",
	"unique":             "runtime_blockUntilEmptyCleanupQueue",
}

// CheckLinknames looks at all objects, whether or not their symbols are live.
func (p *Program) CheckLinknames() error {
	owners := map[string]string{}
	for path, names := range reservedNames {
		for name := range strings.FieldsSeq(names) {
			if !strings.ContainsAny(name, ".:") {
				name = path + "." + name
			}
			owners[name] = path
		}
	}
	problems := make([][]string, len(p.Files))
	parallel.Each(len(p.Files), func(i int) { problems[i] = p.Files[i].forbiddenLinknames(owners) })
	return Problems(slices.Concat(problems...))
}

func (f *File) forbiddenLinknames(owners map[string]string) (problems []string) {
	defer f.Blame()
	for d := (Definition{f, f.first[blockNamedDefs]}); d.number < f.first[blockNamedRefs+1]; d.number++ {
		if !d.linksToAnother() {
			continue
		}
		owner, reserved := owners[d.Name()]
		if reserved && owner != withoutFIPSVersion(f.Package.Path) || !reserved && !d.winner().isOfferedTo(f) {
			problems = append(problems, fmt.Sprintf("package %s: invalid reference to %s, which Go does not offer to go:linkname; "+
				"-ldflags=-checklinkname=0 lifts the rule", f.Package.Path, d.Name()))
		}
	}
	return problems
}

// With GOFIPS140, the paths of the cryptographic module's packages include its version.
func withoutFIPSVersion(path string) string {
	const module = "crypto/internal/fips140"
	if rest, ok := strings.CutPrefix(path, module); ok {
		return module + regexp.MustCompile(`^/v\d[^/]*`).ReplaceAllString(rest, "")
	}
	return path
}

// linksToAnother reports whether a record uses, rather than provides, a name outside the rules of the language.
func (d Definition) linksToAnother() bool {
	marked := d.flags()&(linknamed|d.File.program.Release.offeredToStandard) != 0
	if d.Exists() { // a variable is declared even if it is another package's; one without a dot is C's
		return marked && len(d.Data()) == 0 && strings.Contains(d.Name(), ".")
	}
	return marked || d.File.IsAssembly() && d.File.program.Release.guardsAssembly
}

// isOfferedTo reports whether an object may link to the definition.
func (d Definition) isOfferedTo(user *File) bool {
	if !d.Exists() || !d.File.IsStandard() || d.File.Package == user.Package {
		return true
	}
	p, flags := d.File.program, d.flags()
	if p.Release.guardsAssembly && d.File.IsAssembly() {
		if strings.HasPrefix(d.Name(), user.Package.Path) || !strings.Contains(d.Name(), ".") {
			return true
		}
		// The mark is on the declaration in Go, and so on the wrapper for the other ABI.
		if wrapper := p.Find(d.Name(), ABIInternal-d.ABI()); wrapper.Exists() {
			flags |= wrapper.flags()
		}
	}
	return flags&(linknamed|p.Release.offered) != 0 || flags&p.Release.offeredToStandard != 0 && user.IsStandard()
}
