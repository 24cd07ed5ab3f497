package explain

// The diagrams, filled in from the stopped process. Stacks are drawn with their high addresses on top.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Longer lists are cut to these lengths.
const shownArguments, shownVariables = 8, 2

// auxNames has the entries of the auxiliary vector that are drawn; see getauxval(3).
var auxNames = map[uint64]string{6: "AT_PAGESZ", 9: "AT_ENTRY", 23: "AT_SECURE", 25: "AT_RANDOM", 33: "AT_SYSINFO_EHDR"}

func (n *narrator) kernelStack() figure {
	addr := n.sp()
	words, texts := []cell{{Label: "argc  ← SP", Addr: addr, Value: fmt.Sprint(n.word(addr))}}, []cell{}
	list := func(name string, shown int, show func(string) string) {
		count := 0
		for addr += wordSize; n.word(addr) != 0; addr += wordSize {
			if target := n.word(addr); count < shown {
				words = append(words, cell{Label: fmt.Sprintf("%s[%d]", name, count), Addr: addr, Value: hex(target), Target: target})
				texts = append(texts, cell{Addr: target, Value: show(n.cString(target))})
			}
			count++
		}
		if count > shown {
			words = append(words, cell{Label: fmt.Sprintf("… %d more", count-shown)})
		}
		words = append(words, cell{Label: "end of " + name, Addr: addr, Value: "0"})
	}
	list("argv", shownArguments, strconv.Quote)
	list("envp", shownVariables, func(setting string) string { // a story gets shared, and a value may be a secret
		name, _, _ := strings.Cut(setting, "=")
		return strconv.Quote(name + "=…")
	})
	others := 0
	for addr += wordSize; n.word(addr) != 0; addr += 2 * wordSize {
		if name, shown := auxNames[n.word(addr)]; shown {
			words = append(words, cell{Label: name, Addr: addr, Value: hex(n.word(addr + wordSize))})
		} else {
			others++
		}
	}
	words = append(words, cell{Label: fmt.Sprintf("… %d more", others)}, cell{Label: "AT_NULL", Addr: addr, Value: "0"})
	slices.Reverse(words)
	slices.Reverse(texts)
	return figure{{{Title: "From SP upward", Cells: words}}, {{Title: "The strings, higher still", Cells: texts}}}
}

// structure draws some fields of the structure at addr. One that is marked * points to another
// structure, and one that is marked # is a count.
func (n *narrator) structure(title, typ string, addr uint64, fields ...string) box {
	b := box{Title: title + " at " + hex(addr), Addr: addr}
	for _, name := range fields {
		name, points := strings.CutPrefix(name, "*")
		name, counts := strings.CutPrefix(name, "#")
		value := n.field(addr, typ+"."+name)
		c := cell{Label: name, Value: n.describe(value)}
		switch {
		case points:
			c.Target = value
		case name == "atomicstatus.value":
			c.Label, c.Value = "status", n.status(addr)
		case counts:
			c.Value = fmt.Sprint(value)
		}
		b.Cells = append(b.Cells, c)
	}
	return b
}

// scheduler draws a thread that is about to switch to g.
func (n *narrator) scheduler(g uint64) figure {
	g0 := n.stop.Regs.R14
	m := n.field(g0, "g.m")
	return figure{
		{
			n.structure("m0, the thread,", "m", m, "#procid", "*g0", "*p", "*curg"),
		}, {
			n.structure("g0, its system stack,", "g", g0, "*m", "stack.hi"),
			n.structure("P, the right to run,", "p", n.field(m, "m.p"), "*m", "#id", "gFree.head"),
			n.structure("g, the goroutine,", "g", g, "*m", "#goid", "atomicstatus.value", "stack.lo", "stack.hi", "sched.sp", "sched.pc"),
		},
	}
}

// goroutineStack draws the stack of g, which the stopped thread is running.
func (n *narrator) goroutineStack(g uint64) figure {
	lo, hi, guard := n.field(g, "g.stack.lo"), n.field(g, "g.stack.hi"), n.field(g, "g.stackguard0")
	cells := []cell{{Label: "top", Addr: hi}}
	for _, f := range slices.Backward(n.frames()) {
		function := n.program.FuncAt(f.pc)
		if function.TopFrame {
			continue
		}
		cells = append(cells, cell{Label: "return slot", Addr: f.returnSlot, Value: n.describe(n.word(f.returnSlot))})
		if f.returnSlot > f.sp {
			cells = append(cells, cell{Label: "frame", Addr: f.sp, Value: fmt.Sprintf("%d bytes of %s", f.returnSlot-f.sp, function.Name)})
		}
	}
	cells[len(cells)-1].Label += "  ← SP"
	if guard > hi { // a request for preemption stands in the guard's place
		cells = append(cells, cell{Label: "free", Addr: lo, Value: fmt.Sprintf("%d bytes", n.sp()-lo)})
	} else {
		cells = append(cells,
			cell{Label: "free", Addr: guard, Value: fmt.Sprintf("%d bytes, until it must grow", int64(n.sp()-guard))},
			cell{Label: "guard", Addr: lo, Value: fmt.Sprintf("%d bytes, for nosplit calls", guard-lo)})
	}
	return figure{
		{n.structure("g", "g", g, "#goid", "*stack.hi", "*stackguard0", "*stack.lo")},
		{{Title: "Its stack, which grows downward", Cells: cells}},
	}
}
