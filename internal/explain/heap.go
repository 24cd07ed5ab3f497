package explain

// Reading the program's heap from outside. runtime/gc/heap/heap.go describes the layout.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
)

const heapPackage = known.Subsystems + "gc/heap."

// A block is a run of pages that is cut into equal slots.
type block struct {
	start, slotSize uint64
	marks           []bool // for each slot
}

// blockAt returns the address of the descriptor of the block that holds p, or 0.
func (n *narrator) blockAt(p uint64) uint64 {
	const ownerSize = 4
	base := n.variable("mheap.base")
	pageSize, chunkPages := n.constant("heap/PageSize"), n.constant("heap/chunkPages")
	if p-base >= n.variable("mheap.mapped") || n.err != nil {
		return 0
	}
	page := (p - base) / pageSize
	chunkSize := chunkPages * (ownerSize + n.sizeOf("heap/block"))
	owners := base - (page/chunkPages+1)*chunkSize // they come first in the page's chunk
	owner := n.number(owners+page%chunkPages*ownerSize, ownerSize)
	if owner == 0 {
		return 0
	}
	return base - owner*n.sizeOf("heap/block")
}

func (n *narrator) readBlock(descriptor uint64) block {
	b := block{start: n.field(descriptor, "heap/block.start"), slotSize: n.field(descriptor, "heap/block.slotSize")}
	bits := n.process.Read(n.fieldAddress(descriptor, "heap/block.marks"), int(n.sizeOf("heap/block.marks")))
	for slot := range min(n.field(descriptor, "heap/block.slots"), 8*uint64(len(bits))) {
		b.marks = append(b.marks, bits[slot/8]>>(slot%8)&1 != 0)
	}
	return b
}

// blocks lists the heap's, in order of address.
func (n *narrator) blocks() (blocks []block) {
	base := n.variable("mheap.base")
	for p, end := base, base+n.variable("mheap.mapped"); p < end && n.err == nil; p += n.constant("heap/PageSize") {
		if descriptor := n.blockAt(p); descriptor != 0 && n.field(descriptor, "heap/block.start") == p {
			blocks = append(blocks, n.readBlock(descriptor))
		}
	}
	return blocks
}

func (b block) marked() (slots uint64) {
	for _, marked := range b.marks {
		if marked {
			slots++
		}
	}
	return slots
}

// draw shows the marks of a stretch of slots, from just before the first that has one.
func (b block) draw(remark string) box {
	const shownSlots, lead = 32, 4
	first := max(0, min(slices.Index(b.marks, true)-lead, len(b.marks)-shownSlots))
	last := min(first+shownSlots, len(b.marks)) - 1
	var marks strings.Builder
	for _, marked := range b.marks[first : last+1] {
		marks.WriteString(map[bool]string{true: "■", false: "·"}[marked])
	}
	return box{Title: "Block at " + hex(b.start) + remark, Addr: b.start, Cells: []cell{
		{Label: "slots", Value: fmt.Sprintf("%d of %d bytes, %d marked", len(b.marks), b.slotSize, b.marked())},
		{Label: fmt.Sprintf("marks %d–%d", first, last), Value: marks.String()},
	}}
}
