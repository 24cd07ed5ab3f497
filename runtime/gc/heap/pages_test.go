package heap

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
	"golang.org/x/sys/unix"
)

// firstFit is what the index has to agree with: a search page by page, past the end if need be.
func firstFit(used []bool, n int) int {
	for start, page := 0, 0; ; page++ {
		if page < len(used) && used[page] {
			start = page + 1
		} else if page+1-start == n {
			return start
		}
	}
}

func TestPagesAgreeWithLinearSearch(t *testing.T) {
	type run struct{ page, n int }
	m := newModel(t, 1)
	h, used, taken, total := &m.heap, make([]bool, 1<<17), []run{}, 0
	set := func(r run, to bool) { copy(used[r.page:], slices.Repeat([]bool{to}, r.n)) }
	for step := range 4000 {
		switch choice := m.random.IntN(20); {
		case choice == 0:
			keep := uintptr(m.random.IntN(200 * PageSize))
			before := h.Footprint().Idle
			if h.Release(keep, math.MaxInt); h.Footprint().Idle > keep || h.Footprint().Idle+BaseAlign < min(before, keep) {
				t.Fatalf("step %d: %d of %d bytes stay idle, want about %d", step, h.Footprint().Idle, before, keep)
			}
		case choice < 9 && len(taken) > 0:
			i := m.random.IntN(len(taken))
			r := taken[i]
			taken, total = slices.Delete(taken, i, i+1), total-r.n
			set(r, false)
			h.FreePages(h.base+uintptr(r.page)*PageSize, uintptr(r.n))
		default:
			n := 1 + m.random.IntN([]int{2, 20, 70, 300}[m.random.IntN(4)])
			r, span := run{firstFit(used, n), n}, h.TakePages(uintptr(n))
			if span.Addr != h.base+uintptr(r.page)*PageSize {
				t.Fatalf("step %d: %d pages are at page %d, want %d", step, n, (span.Addr-h.base)/PageSize, r.page)
			}
			stain(t, span, uintptr(n))
			taken, total = append(taken, r), total+n
			set(r, true)
		}
		if got := h.Footprint().Used; got != uintptr(total)*PageSize {
			t.Fatalf("step %d: %d bytes are used, want %d", step, got, total*PageSize)
		}
	}
}

// stain checks that the pages which a span calls clean are, and writes to all.
func stain(t *testing.T, span Span, pages uintptr) {
	t.Helper()
	for addr := span.Addr; addr < span.Addr+pages*PageSize; addr += PageSize {
		if *wordAt(addr) != 0 && (addr < span.DirtyStart || addr >= span.DirtyEnd) {
			t.Fatalf("the page at %#x holds old data, and is not said to", addr)
		}
		*wordAt(addr) = 1
	}
}

func TestStalePagesAreReleasedFirst(t *testing.T) {
	h := &newModel(t, 1).heap
	low, high := h.TakePages(groupPages), h.TakePages(groupPages)
	for _, span := range []Span{low, high} {
		stain(t, span, groupPages)
		h.FreePages(span.Addr, groupPages)
		h.Sweep()
	}
	if h.Release(BaseAlign, math.MaxInt); *wordAt(low.Addr) != 0 || *wordAt(high.Addr) == 0 {
		t.Errorf("the stale pages hold %d, and the fresh ones %d", *wordAt(low.Addr), *wordAt(high.Addr))
	}
}

func TestLockedPageKeepsOnlyItsGroupResident(t *testing.T) {
	const pages = 10 * groupPages
	h := &newModel(t, 1).heap
	span := h.TakePages(pages)
	stain(t, span, pages)
	locked := unsafe.Slice(linux.At[byte](span.Addr+3*BaseAlign+PageSize), 1)
	if err := unix.Mlock(locked); err != nil {
		t.Skip(err)
	}
	for _, want := range []uintptr{BaseAlign, 0} {
		h.FreePages(span.Addr, pages)
		if h.Release(0, math.MaxInt); h.Footprint().Idle != want {
			t.Errorf("%d bytes stay idle, want %d", h.Footprint().Idle, want)
		}
		stain(t, h.TakePages(pages), pages)
		unix.Munlock(locked)
		h.Sweep()
	}
}

func TestHeapGrowsPastOtherMappings(t *testing.T) {
	const chunkSize = int(unsafe.Sizeof(chunk{}))
	for name, mappings := range map[string][]struct{ offset, size int }{
		"at the base":     {{0, PageSize}},
		"above":           {{5 << 20, PageSize}, {21 << 20, 70 << 20}},
		"below":           {{-6*chunkSize - PageSize, 4 * chunkSize}},
		"just below":      {{-PageSize, PageSize}},
		"above and below": {{1 << 20, PageSize}, {-6 * chunkSize, PageSize}},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModel(t, 1)
			var others []uintptr
			for _, mapping := range mappings {
				addr := m.heap.base + uintptr(mapping.offset)
				if linux.Reserve(addr, uintptr(mapping.size)) < 0 { // so any use of it faults
					t.Fatal("cannot map", addr)
				}
				others = append(others, addr)
			}
			for range 3 {
				for range 1500 {
					m.allocate()
					m.link()
				}
				span := m.heap.TakePages(2000)
				if span.Addr == 0 {
					t.Fatal("refused with", m.heap.Refusal)
				}
				stain(t, span, 2000)
				m.collect()
			}
			for p := m.heap.base; m.heap.Contains(p); p += BaseAlign {
				if slices.Contains(others, p) && m.heap.Allocated(p) {
					t.Errorf("%#x counts as an object", p)
				}
				m.heap.Allocated(p)
			}
		})
	}
}
