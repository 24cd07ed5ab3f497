// Counting objects by size, in a program that asks for such figures. The fast path counts nothing: a run's
// objects are counted when it is replaced, or on request.

package heap

// Sizes is the number of slot sizes. One more stands for all large objects.
const Sizes = MaxSmall/wordSize + mediumSizes

// A Count is an amount of objects.
type Count struct{ Objects, Bytes uint64 }

func (c *Count) Add(other Count) { c.Objects, c.Bytes = c.Objects+other.Objects, c.Bytes+other.Bytes }

// A Census counts objects, in all and by size.
type Census struct {
	Count
	BySize [Sizes + 1]uint64
}

// SlotSize returns the size that BySize[i] counts, for i below Sizes.
func SlotSize(i int) uintptr {
	if i < MaxSmall/wordSize {
		return uintptr(i+1) * wordSize
	}
	return (firstMedium + 2*Class(i-MaxSmall/wordSize)).slotSize()
}

func (c *Census) count(class Class, slotSize uintptr, objects uint64) {
	c.Count.Add(Count{objects, objects * uint64(slotSize)})
	switch {
	case class == large:
		c.BySize[Sizes] += objects
	case class < firstMedium:
		c.BySize[slotSize/wordSize-1] += objects
	default:
		c.BySize[MaxSmall/wordSize+(class-firstMedium)/2] += objects
	}
}

func (c *Census) Add(other *Census) {
	c.Count.Add(other.Count)
	for i := range c.BySize {
		c.BySize[i] += other.BySize[i]
	}
}

func (c *Census) Subtract(other *Census) {
	c.Objects, c.Bytes = c.Objects-other.Objects, c.Bytes-other.Bytes
	for i := range c.BySize {
		c.BySize[i] -= other.BySize[i]
	}
}

// A Tally counts what one cache hands out. Its Census only grows, so other threads may read it.
type Tally struct {
	Census
	counted [classCount]uintptr // how far each run is counted
}

// CatchUp makes the cache's tally exact.
func (c *Cache) CatchUp() {
	for class := range classCount {
		if c.Runs[class].next != c.Tally.counted[class] {
			c.Tally.countRun(class, c.Runs[class].next)
		}
	}
}

func (t *Tally) countRun(class Class, next uintptr) {
	size := class.slotSize()
	t.count(class, size, uint64(uint32(next-t.counted[class])/uint32(size)))
	t.counted[class] = next
}

// replaceRun makes run the one of its class.
func (c *Cache) replaceRun(class Class, run Run) {
	if c.Tally != nil {
		c.Tally.countRun(class, c.Runs[class].next)
		c.Tally.counted[class] = run.next
	}
	c.Runs[class] = run
}
