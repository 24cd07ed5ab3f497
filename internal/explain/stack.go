package explain

// The scene of a stack that grows.
//
// The narrator reads no stack map. It compares the old stack with the new one: a word that differs is a
// pointer that copystack has adjusted.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link/known"
)

const shownPointersPerFrame = 3

// A stackCopy is a call of copystack. Its addresses are those of the old stack.
type stackCopy struct {
	*narrator
	g, lo, hi, sp uint64
	frames        []frame
	before        map[uint64]uint64 // the words in use

	distance uint64   // from the old stack to the new
	adjusted []uint64 // the words that changed, from the top down
}

func (n *narrator) firstGrowth() {
	n.at(n.program.Address("runtime.copystack"), func() bool {
		g, size := n.stop.Regs.Rax, n.stop.Regs.Rbx
		if size <= n.stackSize(g) {
			return false // the collector shrinks it
		}
		c := &stackCopy{
			narrator: n, g: g, lo: n.field(g, "g.stack.lo"), hi: n.field(g, "g.stack.hi"), sp: n.gobuf(g).sp,
			frames: n.savedFrames(g), before: map[uint64]uint64{},
		}
		for addr := c.sp; addr < c.hi; addr += wordSize {
			c.before[addr] = n.word(addr)
		}
		position := n.here()
		n.afterReturn(func() { c.compare(); c.tell(position) })
		return true
	})
}

func (c *stackCopy) compare() {
	c.distance = c.field(c.g, "g.stack.hi") - c.hi
	for _, addr := range slices.Backward(slices.Sorted(maps.Keys(c.before))) {
		if c.word(addr+c.distance) != c.before[addr] {
			c.adjusted = append(c.adjusted, addr)
		}
	}
}

func (c *stackCopy) tell(position string) {
	checker := c.frames[0]
	if strings.HasPrefix(c.owner(checker).Function, known.SharedMorestack) { // the linker has put this in between
		checker = c.frames[1]
	}
	c.chapter("A stack grows")
	c.say(c.owner(checker).Position, "Goroutine %d enters `%s` with %d of its stack's %d bytes in use. The check at the start of the function "+
		"finds too little room above the guard, and calls `morestack`.", c.goid(c.g), c.owner(checker).Function, c.hi-c.sp, c.hi-c.lo)
	c.add(note{
		Position: position,
		Text: fmt.Sprintf("`copystack` takes a stack of %d bytes and copies the frames there, a distance of %+d bytes. It adds that distance "+
			"to %s: those that the compiler's stack maps call pointers, if they point into the old stack, and each frame's saved BP.",
			c.stackSize(c.g), int64(c.distance), count(len(c.adjusted), "word")),
		Figure: figure{{c.draw("Old", c.lo, 0)}, {c.draw("New", c.field(c.g, "g.stack.lo"), c.distance)}},
	})
	c.say("", "The old stack is freed. `%s` starts again, and repeats its check.", c.owner(checker).Function)
}

// draw shows the stack as it is after moving by distance: each frame's adjusted words, and the words that they point to.
func (c *stackCopy) draw(which string, lo, distance uint64) box {
	pointedTo := map[uint64]bool{}
	for _, addr := range c.adjusted {
		pointedTo[c.before[addr]] = true
	}
	cells := drawFrames(c.frames, func(frame) bool { return false }, func(f frame) []cell {
		cells := []cell{{Heading: true, Label: c.owner(f).Function, Value: count(f.returnSlot+wordSize-f.sp, "byte")}}
		pointers := 0
		for addr := f.returnSlot; addr >= f.sp; addr -= wordSize {
			word := cell{Label: "variable", Addr: addr + distance}
			switch adjusted := slices.Contains(c.adjusted, addr); {
			case addr == f.returnSlot-wordSize && adjusted:
				word.Label, word.Value = "saved BP", hex(c.before[addr]+distance)
			case adjusted:
				word.Label, word.Target = "pointer", c.before[addr]+distance
				word.Value = hex(word.Target)
				if pointers++; pointers > shownPointersPerFrame {
					continue
				}
			case !pointedTo[addr] || addr == f.returnSlot-wordSize:
				continue
			}
			cells = append(cells, word)
		}
		if more := pointers - shownPointersPerFrame; more > 0 {
			cells = append(cells, cell{Label: "… " + count(more, "more pointer")})
		}
		return cells
	})
	cells = append(cells, cell{Heading: true, Label: "free, and the guard", Value: count(c.sp+distance-lo, "byte")})
	return box{Title: fmt.Sprintf("%s stack, %s to %s", which, hex(lo), hex(c.hi+distance)), Cells: cells}
}
