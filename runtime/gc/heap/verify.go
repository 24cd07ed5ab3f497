// Checks for the checking mode. Ordinary programs do not link them.

package heap

// Poison fills freed memory. As an address it is not canonical, so following it faults.
const Poison = 0xdeadf4eedeadf4ee

// maxPoison spares huge objects from becoming resident.
const maxPoison = 1 << 20

// Verify runs between marking and Sweep. It poisons what is about to be freed, and returns a marked object
// that was freed earlier or that points to an unmarked one, or else 0. Stopped.
func (h *Heap) Verify() (bad uintptr) {
	h.eachBlock(func(b *block) {
		if Concurrent && !h.judges(b) {
			return
		}
		for slot := range b.slots {
			object := b.objectAt(slot)
			switch {
			case !b.marked(slot):
				if slot < b.cursor || *wordAt(object) != Poison {
					FillPoison(object, b.slotSize)
				}
			case b.pointers != 0 && !h.intact(object):
				bad = object
			}
		}
	})
	return bad
}

func (h *Heap) intact(object uintptr) bool {
	ok := true
	h.EachPointer(object, func(p uintptr) {
		target, _ := h.Find(p)
		page := (p - h.base) / PageSize
		outside := !h.Contains(p) || h.ownerOf(p) == 0 && h.groupOf(page).used>>(page%groupPages)&1 != 0 // as in a stack
		ok = ok && p != Poison && (outside || target != 0 && h.Marked(target))
	})
	return ok
}

// FillPoison overwrites the start of dead memory.
func FillPoison(addr, size uintptr) {
	for offset := uintptr(0); offset < min(size, maxPoison); offset += wordSize {
		*wordAt(addr + offset) = Poison
	}
}
