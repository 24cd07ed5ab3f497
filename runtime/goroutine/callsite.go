//go:build mote

// Call sites: what the unwinder needs to know about an address, decoded from the tables once.
//
// The cache only grows, and is read without a lock.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
)

// A callSite is what the tables say about an address, decoded.
type callSite struct {
	pc           uintptr
	next         *callSite
	fn           table.Func
	frameSize    uintptr
	kind         table.Kind
	last         bool // no caller can be found
	hasCall      bool
	call         table.Site // the one that returns to pc, once sourceAt has looked it up
	locals, args pointerMap
	objects      table.Objects

	deferReturn           uintptr // where the function resumes after a recovery, or 0
	deferBits, deferSlots uintptr // of its open-coded defers, as distances below varp; or 0
}

// callSites holds every site that was decoded, but for the first few: a short program is done
// sooner without touching the pages of the cache.
var (
	callSites    [4096]atomic.Uintptr // of *callSite, which the collector need not see
	decodedSites uint32
)

const uncachedSites = 64

// siteAt returns the site for pc, which it may decode into scratch; or nil if pc is in no function.
// Without remember it adds nothing to the cache: a signal may stop at any address, and those would fill it.
func siteAt(pc uintptr, scratch *callSite, remember bool) *callSite {
	if unwindsOften {
		return cachedSite(pc, scratch, remember)
	} else if scratch.decode(pc) {
		return (*callSite)(noescape(unsafe.Pointer(scratch)))
	}
	return nil
}

func siteBucket(pc uintptr) *atomic.Uintptr { return &callSites[(pc^pc>>12)%uintptr(len(callSites))] }

// knownSite returns nil unless the site is in the cache.
func knownSite(pc uintptr) (site *callSite) {
	if decodedSites == uncachedSites {
		for site = (*callSite)(pointerAt(siteBucket(pc).Load())); site != nil && site.pc != pc; {
			site = site.next
		}
	}
	return site
}

//go:noinline
func cachedSite(pc uintptr, scratch *callSite, remember bool) *callSite {
	if site := knownSite(pc); site != nil {
		return site
	}
	warm := decodedSites == uncachedSites
	if !warm {
		decodedSites = min(decodedSites+1, uncachedSites)
	}
	if !scratch.decode(pc) {
		return nil
	}
	// A signal handler, or a crash for want of memory, may have interrupted the holder of the allocator's lock.
	if !warm || !remember || persistent.lock.held != 0 {
		return (*callSite)(noescape(unsafe.Pointer(scratch)))
	}
	site, bucket := persistentNew[callSite](), siteBucket(pc)
	*site = *scratch
	site.next = (*callSite)(pointerAt(bucket.Load()))
	bucket.Store(addressOf(site)) // a site that this displaces is decoded again
	return site
}

func (site *callSite) decode(pc uintptr) bool {
	fn := table.Find(pc)
	if !fn.Valid() {
		return false
	}
	*site = callSite{pc: pc, fn: fn, kind: fn.Kind(), last: fn.Is(table.TopFrame | table.SPWrite)}
	site.frameSize = fn.SPDelta(pc)
	if scansStacks {
		site.decodePointers()
	}
	if hasDefers {
		site.decodeDefers()
	}
	return true
}

// sourceAt describes an address in the site's function. Threads that race to note the call store the same.
func (site *callSite) sourceAt(pc uintptr) table.Site {
	if pc != site.pc-1 {
		return site.fn.SiteAt(pc)
	}
	if !site.hasCall {
		site.call = site.fn.SiteAt(pc)
		site.hasCall = true
	}
	return site.call
}

//go:noinline
func (site *callSite) decodePointers() {
	site.objects = site.fn.Objects()
	site.locals.Bitmap, site.args.Bitmap = site.fn.StackMaps(max(site.pc-1, site.fn.Entry()))
	site.locals.first = maskAt(site.locals.Bitmap, 0)
	site.args.first = maskAt(site.args.Bitmap, 0)
}

//go:noinline
func (site *callSite) decodeDefers() {
	if site.deferReturn = site.fn.DeferReturn(); site.deferReturn != 0 {
		site.deferBits, site.deferSlots, _ = site.fn.OpenDefers()
	}
}
