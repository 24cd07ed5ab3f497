package explain

// The scenes of the first collection: its roots, the marks that they lead to, and the sweep.

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

const (
	collectionTitle = "A collection"
	shownRoots      = 4 // of the globals, and of the stacks
)

// A root is a word outside the heap that points into it.
type root struct {
	holder  string // a global variable, or the function whose frame it is in
	pointer uint64
}

type collection struct {
	*narrator
	globals, stacks []root
	looks           int // at words that may be roots; the story has patience for only so many
}

func (n *narrator) firstCollection() {
	n.once("runtime.runCycle", func() {
		c := &collection{narrator: n}
		c.begin()
		c.watchGlobals()
		c.watchStacks()
		n.once(heapPackage+"(*Heap).Sweep", c.sweep)
		n.afterReturn(func() {
			n.resume(collectionTitle)
			n.say("", "The world starts again. %s", c.nextGoal())
		})
	})
	n.once("runtime.beginMarking", (&collection{narrator: n}).followConcurrent)
}

// followConcurrent tells of a cycle of -lowpause by its stops and its end. In between, roots and marks do not hold still to be drawn.
func (c *collection) followConcurrent() {
	c.chapter(collectionTitle)
	c.say(c.here(), "%s. With `-lowpause` the world stops only for a moment, in which `beginMarking` turns the write barrier on. "+
		"Marking then goes on in short steps, beside the program.", c.cause())
	endMarking := c.program.Address("runtime.endMarking")
	c.at(endMarking, func() bool {
		position := c.here()
		c.afterReturn(func() {
			if c.variable("cycle.phase") == c.constant("phaseMark") {
				return // the barrier had logged more work, so there will be another stop
			}
			c.forget(endMarking)
			c.resume(collectionTitle)
			c.say(position, "Nothing is left to mark. The world stops again, and `endMarking` turns the barrier off. "+
				"Objects that were allocated meanwhile count as marked.")
		})
		return false
	})
	c.once("runtime.endCycle", func() {
		c.resume(collectionTitle)
		c.say(c.here(), "The sweep has run in steps too, and %d bytes are live. %s", c.setting("live.Bytes"), c.nextGoal())
	})
}

func (c *collection) nextGoal() string {
	if c.setting("percent") >= 1<<31 {
		return "GOGC is off, so the heap has no goal."
	}
	return fmt.Sprintf("The next collection is due when the heap reaches %d bytes.", c.setting("goal"))
}

func (c *collection) setting(name string) uint64 { return c.variable("collector." + name) }

// cause reads the first argument of the function that has just been entered.
func (c *collection) cause() string {
	return map[string]string{
		"heapGrew":           fmt.Sprintf("The heap has outgrown its goal of %d bytes, or the memory limit", c.setting("goal")),
		"wentQuiet":          "The program has been quiet for a while",
		"kernelRefused":      "The kernel has refused more memory",
		"calledGC":           "The program has called `runtime.GC`",
		"calledFreeOSMemory": "The program has called `debug.FreeOSMemory`",
	}[c.program.ConstantName("runtime.gcCause", uint64(uint8(c.stop.Regs.Rax)))]
}

func (c *collection) begin() {
	c.chapter(collectionTitle)
	c.say(c.here(), "%s. The world is stopped: no goroutine runs until `runCycle` returns.", c.cause())
}

// watchGlobals sees the words that markGlobals hands to the marker.
func (c *collection) watchGlobals() {
	c.once("runtime.(*marker).markGlobals", func() {
		scan := c.program.Address(heapPackage + "(*Marker).scan")
		c.at(scan, func() bool {
			if c.stop.Regs.Rbx != c.fieldAddress(c.stop.Regs.Rax, "heap/Marker.root") { // else a copy of a timer's pointer
				c.eachRoot(func(addr uint64) {
					name, _ := c.program.SymbolAt(addr)
					c.globals = append(c.globals, root{name, c.word(addr)})
				})
			}
			return false
		})
		c.afterReturn(func() { c.forget(scan) })
	})
}

// watchStacks sees the words that the stack maps say are live pointers.
func (c *collection) watchStacks() {
	unwound := map[uint64][]frame{}
	c.at(c.program.Address("runtime.(*marker).followWords"), func() bool {
		c.eachRoot(func(addr uint64) {
			g := c.field(c.stop.Regs.Rax, "marker.stackScan.gp")
			if unwound[g] == nil {
				unwound[g] = c.savedFrames(g)
			}
			holder := fmt.Sprint("goroutine ", c.goid(g))
			if i := slices.IndexFunc(unwound[g], func(f frame) bool { return f.holds(addr) }); i >= 0 {
				holder = fmt.Sprintf("%s, in g %d", c.owner(unwound[g][i]).Function, c.goid(g))
			}
			c.stacks = append(c.stacks, root{holder, c.word(addr)})
		})
		return false
	})
}

// eachRoot takes the arguments of a method that visits words: an address, and a bit for each word from there.
func (c *collection) eachRoot(visit func(addr uint64)) {
	c.looks++
	for mask := c.stop.Regs.Rcx; mask != 0; mask &= mask - 1 {
		addr := c.stop.Regs.Rbx + uint64(bits.TrailingZeros64(mask))*wordSize
		if c.blockAt(c.word(addr)) != 0 {
			visit(addr)
		}
	}
}

func (c *collection) sweep() {
	c.forget(c.program.Address("runtime.(*marker).followWords"))
	c.resume(collectionTitle)
	atLeast := ""
	if c.looks >= patience {
		atLeast = "at least "
	}
	c.say("", "Marking starts from the roots, which are the pointers into the heap from outside it. It finds %s%s in global variables, and %s%d in the frames of goroutines.",
		atLeast, count(len(c.globals), "root"), atLeast, len(c.stacks))

	blocks := c.blocks()
	var objects, bytes uint64
	for _, b := range blocks {
		objects, bytes = objects+b.marked(), bytes+b.marked()*b.slotSize
	}
	c.add(note{Figure: c.draw(blocks), Text: fmt.Sprintf(
		"The heap has %s, each cut into equal slots with a mark bit apiece. Following pointers from the roots has marked %s, of %d bytes in all.",
		count(len(blocks), "block"), count(objects, "object"), bytes)})

	position := c.here()
	c.afterReturn(func() {
		live, left := c.stop.Regs.Rax, c.blocks()
		withRoom := 0
		for _, b := range left {
			if b.marked() < uint64(len(b.marks)) {
				withRoom++
			}
		}
		c.resume(collectionTitle)
		c.say(position, "`Sweep` reads only the marks. It frees the %s without any, and keeps %d. The allocator will fill the unmarked slots in %s. "+
			"In all, %d bytes are live.", count(len(blocks)-len(left), "block"), len(left), count(withRoom, "block"), live)
	})
}

// draw shows some roots, those of package main first, the blocks that they point into, and a block of garbage.
func (c *collection) draw(blocks []block) figure {
	var holders, targets []box
	show := func(b block, remark string) {
		if !slices.ContainsFunc(targets, func(shown box) bool { return shown.Addr == b.start }) {
			targets = append(targets, b.draw(remark))
		}
	}
	for i, roots := range [][]root{c.globals, c.stacks} {
		rank := func(r root) int {
			return slices.IndexFunc([]string{"main.", ""}, func(prefix string) bool { return strings.HasPrefix(r.holder, prefix) })
		}
		slices.SortStableFunc(roots, func(x, y root) int { return cmp.Compare(rank(x), rank(y)) })
		holder := box{Title: []string{"Roots in global variables", "Roots in frames"}[i]}
		for _, r := range roots[:min(len(roots), shownRoots)] {
			b := c.readBlock(c.blockAt(r.pointer))
			holder.Cells = append(holder.Cells, cell{Label: r.holder, Value: hex(r.pointer), Target: b.start})
			show(b, "")
		}
		if more := len(roots) - shownRoots; more > 0 {
			holder.Cells = append(holder.Cells, cell{Label: fmt.Sprintf("… %d more", more)})
		}
		if roots != nil {
			holders = append(holders, holder)
		}
	}
	if i := slices.IndexFunc(blocks, func(b block) bool { return b.marked() == 0 }); i >= 0 {
		show(blocks[i], ", all garbage")
	}
	return slices.DeleteFunc(figure{holders, targets}, func(column []box) bool { return column == nil })
}
