package explain

// What a story is made of. Nothing here knows of processes, or of how it will be shown.

// A note is one step of the story. It is a Chapter's title, a Syscall, or else Text, which a Table or Figure may follow.
type note struct {
	Chapter  string
	Syscall  string
	Text     string // names of code stand between backquotes; nothing that the user wrote is put here
	Position string // file:line
	Table    table
	Figure   figure
}

// A table's first row is its heading.
type table [][]string

// A figure is columns of boxes, with an arrow from each cell that points to another.
type figure [][]box

// A box is a structure, or a stretch of memory.
type box struct {
	Title string
	Addr  uint64 // of a structure, or 0
	Cells []cell
}

// A cell is a field, or a word of memory.
type cell struct {
	Label, Value string
	Addr         uint64 // 0 if nothing is to point here
	Target       uint64 // what it points to, or 0
	Heading      bool   // it names the cells that follow
}
