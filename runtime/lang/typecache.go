//go:build mote

// Hash tables keyed by type, which are read without a lock.
//
// Every assertion to an interface and every type switch has one, which compiled code searches inline, and
// the runtime has one for itabs. The compiler fixes the layout and the search: start at the type's hash
// and step forward until the type or an empty entry turns up.
//
// An entry never changes once its first word is set, and that word is stored last. A table that is half
// full is replaced by one of twice the size. Readers may still be in the old one, so it is never freed;
// all the old ones together are smaller than the new. Types and itabs are never freed either, so the
// collector need not look here.

package runtime

import (
	"internal/abi"
	"internal/runtime/atomic"
	"unsafe"
)

// A typeCache is followed in memory by mask+1 entries, and preceded by the count of those in use.
type typeCache struct{ mask uintptr }

// A cacheEntry starts with the address of a type. Entries are the same if their first two words are.
// A table's width is the words in each of its entries:
//
//	assertion    2  type, itab
//	type switch  3  type, case, itab
//	itabs        3  type, interface, itab
type cacheEntry [3]uintptr

// The compiler points each site at one of these to begin with. They have one empty entry and no count.
var (
	emptyTypeAssertCache      abi.TypeAssertCache
	emptyInterfaceSwitchCache abi.InterfaceSwitchCache
)

// typeCacheLock is held to add to any typeCache.
var typeCacheLock mutex

func loadCache(c **typeCache) *typeCache { return (*typeCache)(atomic.Loadp(unsafe.Pointer(c))) }

func (c *typeCache) count() *uintptr { return (*uintptr)(unsafe.Add(unsafe.Pointer(c), -ptrSize)) }

func (c *typeCache) entry(i, width uintptr) *cacheEntry {
	return (*cacheEntry)(add(unsafe.Pointer(c), ptrSize*(1+width*i)))
}

// find returns the entry that is the same as key, or else one that was empty.
//
//go:noinline
func (c *typeCache) find(key *cacheEntry, width uintptr) *cacheEntry {
	for i := uintptr((*_type)(pointerAt(key[0])).Hash); ; i++ {
		e := c.entry(i&c.mask, width)
		if t := atomic.Loaduintptr(&e[0]); t == 0 || t == key[0] && e[1] == key[1] {
			return e
		}
	}
}

// insert adds an entry unless the same one is there, and returns the one in the table.
func (c *typeCache) insert(entry *cacheEntry, width uintptr) *cacheEntry {
	e := c.find(entry, width)
	if e[0] == 0 {
		memmove(unsafe.Pointer(&e[1]), unsafe.Pointer(&entry[1]), ptrSize*(width-1))
		atomic.Storeuintptr(&e[0], entry[0])
		*c.count()++
	}
	return e
}

// addToCache is insert with locking and growth.
func addToCache(cache **typeCache, entry *cacheEntry, width uintptr) *cacheEntry {
	typeCacheLock.lock()
	if old := *cache; old.mask == 0 || *old.count() > old.mask/2 {
		atomic.StorepNoWB(unsafe.Pointer(cache), unsafe.Pointer(old.doubled(width)))
	}
	e := (*cache).insert(entry, width)
	typeCacheLock.unlock()
	return e
}

func (c *typeCache) doubled(width uintptr) *typeCache {
	size := max(4, 2*(c.mask+1))
	countAndMask := persistentalloc(ptrSize * (2 + width*size))
	larger := (*typeCache)(add(countAndMask, ptrSize))
	larger.mask = size - 1
	for i := range c.mask + 1 {
		if e := c.entry(i, width); e[0] != 0 {
			larger.insert(e, width)
		}
	}
	return larger
}
