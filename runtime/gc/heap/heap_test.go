package heap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// A model is a heap beside a plain description of what should be in it.
type model struct {
	*testing.T
	random    *rand.Rand
	heap      Heap
	caches    [2]Cache
	objects   map[uintptr]*object
	order     []*object // as objects, but in an order that the seed decides
	types     []*Type   // the heap hides them from Go's collector
	total     uint64
	survivors Census
}

type object struct {
	addr     uintptr
	words    []uintptr // what it should hold
	pointers []int     // which of them are pointers
	reached  bool
}

var nextBase uintptr = 0x1000_0000_0000

func newModel(t *testing.T, seed uint64) *model {
	m := &model{T: t, random: rand.New(rand.NewPCG(seed, 0)), objects: map[uintptr]*object{}}
	nextBase += 1 << 36
	m.heap.Init(nextBase)
	m.heap.Survivors = &m.survivors
	for i := range m.caches {
		m.caches[i].Tally = new(Tally)
	}
	t.Cleanup(func() {
		bookkeeping := m.heap.chunks * unsafe.Sizeof(chunk{})
		linux.Unmap(m.heap.base-bookkeeping, bookkeeping+m.heap.mapped)
	})
	return m
}

// randomArray picks a type, which is nil if it has no pointers, and a length.
func (m *model) randomArray() (t *Type, words int, pointers []int) {
	elemWords := 1 + m.random.IntN([]int{2, 4, 8, 30, 300}[m.random.IntN(5)])
	length := 1 + m.random.IntN([]int{1, 1, 1, 4, 40}[m.random.IntN(5)])
	mask, density := make([]uint64, elemWords/64+1), m.random.IntN(3)
	t = &Type{Size: uintptr(elemWords) * wordSize, Mask: unsafe.Pointer(&mask[0])}
	for word := range elemWords {
		if m.random.IntN(4) < density {
			mask[word/64] |= 1 << (word % 64)
			t.PtrBytes = uintptr(word+1) * wordSize
			for i := range length {
				pointers = append(pointers, i*elemWords+word)
			}
		}
	}
	if pointers == nil {
		return nil, elemWords * length, nil
	}
	m.types = append(m.types, t)
	return t, elemWords * length, pointers
}

func (m *model) place(c *Cache, t *Type, size uintptr, pointers []int) uintptr {
	if size > MaxMedium {
		large := m.heap.AllocLarge(c, size)
		if large.DirtyStart < large.DirtyEnd {
			zero(large.DirtyStart, large.DirtyEnd-large.DirtyStart)
		}
		if t != nil {
			m.heap.SetType(large.Addr, t)
		}
		return large.Addr
	}
	class, slotSize := MediumClass(size, t != nil)
	if size <= MaxSmall {
		var mask uint8
		for _, word := range pointers {
			mask |= 1 << word
		}
		class, slotSize, t = SmallClass(size/wordSize, mask), size, nil
	}
	if p := c.Take(class, slotSize, t); p != 0 {
		return p
	}
	if missing := c.Refill(&m.heap, class); missing != 0 && !(m.heap.Supply(&c.Window, missing) && c.Refill(&m.heap, class) == 0) {
		m.Fatal("no memory")
	}
	return c.Take(class, slotSize, t)
}

// allocate fills the new object's integers with addresses of other objects, which must keep nothing alive.
func (m *model) allocate() {
	t, words, pointers := m.randomArray()
	o := &object{words: make([]uintptr, words), pointers: pointers}
	o.addr = m.place(&m.caches[m.random.IntN(len(m.caches))], t, uintptr(words)*wordSize, pointers)
	if m.objects[o.addr] != nil {
		m.Fatalf("%#x was handed out twice", o.addr)
	}
	m.check(o)
	m.objects[o.addr], m.order, m.total = o, append(m.order, o), m.total+1
	for word := range o.words {
		o.set(word, m.randomAddress())
	}
	for _, word := range pointers {
		o.set(word, 0)
	}
}

func (o *object) set(word int, value uintptr) {
	o.words[word], *wordAt(o.addr + uintptr(word)*wordSize) = value, value
}

func (m *model) randomObject() *object { return m.order[m.random.IntN(len(m.order))] }

func (m *model) randomAddress() uintptr {
	o := m.randomObject()
	return o.addr + uintptr(m.random.IntN(len(o.words)*wordSize))
}

func (m *model) link() {
	if o := m.randomObject(); o.pointers != nil {
		o.set(o.pointers[m.random.IntN(len(o.pointers))], m.randomAddress())
	}
}

func (m *model) check(o *object) {
	for word, want := range o.words {
		if got := *wordAt(o.addr + uintptr(word)*wordSize); got != want {
			m.Fatalf("word %d of %#x is %#x, want %#x", word, o.addr, got, want)
		}
	}
}

func (m *model) reach(p uintptr) {
	base, _ := m.heap.Find(p)
	if o := m.objects[base]; o != nil && !o.reached {
		o.reached = true
		for _, word := range o.pointers {
			m.reach(o.words[word])
		}
	}
}

func (m *model) checkAllocated() {
	var handedOut Census
	for i := range m.caches {
		m.heap.Flush(&m.caches[i])
		handedOut.Add(&m.caches[i].Tally.Census)
	}
	if objects := handedOut.Objects; objects != m.total {
		m.Fatalf("counted %d allocations, want %d", objects, m.total)
	}
	m.heap.eachBlock(func(b *block) {
		for slot := range b.slots {
			if p := b.objectAt(slot); m.heap.Allocated(p) != (m.objects[p] != nil) {
				m.Fatalf("Allocated(%#x) = %v", p, m.heap.Allocated(p))
			}
		}
	})
}

// collect marks from random roots with two markers at once, which have first split the work between them.
func (m *model) collect() {
	if Concurrent {
		m.collectInSteps()
		return
	}
	m.checkAllocated()
	m.heap.ClearMarks()
	var markers [2]Marker
	var pool Pool
	markers[0].Begin(&m.heap, true)
	markers[1].Begin(&m.heap, true)
	for range m.random.IntN(len(m.order)/4 + 1) {
		root := m.randomAddress()
		markers[0].Mark(root)
		m.reach(root)
	}
	markers[0].Give(&pool)
	markers[1].Take(&pool, 0)
	var wg sync.WaitGroup
	for i := range markers {
		wg.Go(func() { markers[i].Drain(new(uint32)) })
	}
	wg.Wait()

	survivors := m.order[:0]
	for _, o := range m.order {
		if m.check(o); m.heap.Marked(o.addr) != o.reached {
			m.Fatalf("%#x: marked is %v, reachable is %v", o.addr, !o.reached, o.reached)
		}
		if o.reached {
			survivors, o.reached = append(survivors, o), false
		} else {
			delete(m.objects, o.addr)
		}
	}
	m.order = survivors
	if bad := m.heap.Verify(); bad != 0 {
		m.Fatalf("Verify objects to %#x", bad)
	}
	live := m.heap.Sweep()
	if objects, bytes := m.survivors.Objects, m.survivors.Bytes; objects != uint64(len(survivors)) || bytes != live.Bytes {
		m.Fatalf("%d objects of %d bytes survived, want %d of %d", objects, bytes, len(survivors), live.Bytes)
	}
	m.heap.Release(uintptr(m.random.IntN(4<<20)), 1+m.random.IntN(50))
}

func TestHeapAgreesWithModel(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			m := newModel(t, seed)
			for range 8 {
				for range 1 + m.random.IntN(3000) {
					m.allocate()
					m.link()
				}
				m.collect()
			}
		})
	}
}

func TestEagerHeapPassesOverToAHugePage(t *testing.T) {
	m := newModel(t, 1)
	m.allocate()
	small := m.heap.mapped
	for m.heap.Eager = true; m.heap.mapped < 3*growStep; m.link() {
		m.allocate()
	}
	if f := m.heap.Footprint(); m.heap.foreign != growStep-small || f.Mapped%growStep != small || f.Used > f.Mapped {
		t.Errorf("after %d bytes it passed over %d, and the footprint is %+v", small, m.heap.foreign, f)
	}
	m.collect()
}

func TestEmptyHeapGivesEverythingBack(t *testing.T) {
	if Concurrent {
		t.Skip("it sweeps in one go")
	}
	m := newModel(t, 1)
	for range 3000 {
		m.allocate()
	}
	m.checkAllocated()
	m.heap.ClearMarks()
	m.heap.Sweep()
	m.heap.Release(0, math.MaxInt)
	if f := m.heap.Footprint(); f.Used != 0 || f.Idle != 0 || f.Mapped == 0 {
		t.Errorf("footprint is %+v", f)
	}
}

func TestVerifyFindsDanglingPointer(t *testing.T) {
	m := newModel(t, 1)
	holder, target := m.place(&m.caches[0], nil, wordSize, []int{0}), m.place(&m.caches[0], nil, wordSize, nil)
	m.heap.Flush(&m.caches[0])
	var marker Marker
	marker.Begin(&m.heap, false)
	marker.Mark(holder)
	marker.Drain(new(uint32))
	*wordAt(holder) = target
	if bad := m.heap.Verify(); bad != holder || *wordAt(target) != Poison {
		t.Errorf("Verify = %#x, want %#x; the target holds %#x", bad, holder, *wordAt(target))
	}
}

func TestMediumClasses(t *testing.T) {
	for size := uintptr(MaxSmall + 1); size <= MaxMedium; size++ {
		class, slotSize := MediumClass(size, size%2 == 0)
		pages, slots := class.blockShape()
		if class >= classCount || class.slotSize() != slotSize || slotSize < size || slotSize > size+size/8 ||
			(class.pointers() == byType) != (size%2 == 0) || slots == 0 || pages > groupPages {
			t.Fatalf("size %d: class %d, slot size %d, %d slots in %d pages", size, class, slotSize, slots, pages)
		}
		b := block{slotSize: slotSize, reciprocal: ^uint32(0)/uint32(slotSize) + 1}
		if last := b.objectAt(slots) - 1; b.slotOf(last) != slots-1 || b.slotOf(last+1) != slots {
			t.Fatalf("size %d: the reciprocal is not exact", size)
		}
	}
}
