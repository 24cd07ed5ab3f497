// Package cgroup finds the CPU quota of the process's control group, as cgroups(7) describes it.
//
// Go's own reader would add 17 KB to every program with a heap. This one is small because it
// reads whole files, into a mapping that it gives back, and works on strings that point into that.
package cgroup

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

// scratchSize has room for some ten thousand mounts. Only the pages in use cost anything.
const scratchSize = 4 << 20

// A Quota is the files that hold a group's limit. They stay open, so that it can be read again cheaply,
// and after the program has changed its root directory.
type Quota struct {
	files [2]int // version 1 has one for the time allowed and one for its period, and version 2 one for both
	count int
}

// Open finds the quota of the process whose directory in /proc is self. If it cannot, the result has no limit.
func Open(self string) (q Quota) {
	memory := linux.Map(0, scratchSize)
	if memory < 0 {
		return q
	}
	s := scratch{bytes: linux.At[[scratchSize]byte](uintptr(memory))}
	if dir, v1 := s.directory(self); v1 {
		q.add(s.open(dir, "/cpu.cfs_quota_us"))
		q.add(s.open(dir, "/cpu.cfs_period_us"))
	} else if dir != "" {
		q.add(s.open(dir, "/cpu.max"))
	}
	linux.Unmap(uintptr(memory), scratchSize)
	return q
}

func (q *Quota) add(fd int) {
	if fd >= 0 {
		q.files[q.count%2] = fd
		q.count++
	}
}

// CPUs returns the quota in whole CPUs, rounded up, or 0 if there is none or it cannot be read.
func (q *Quota) CPUs() int {
	var buffer [64]byte
	text := buffer[:0]
	for _, fd := range q.files[:q.count] {
		text = text[:len(text)+max(0, linux.ReadStart(fd, text[len(text):cap(text)]))]
	}
	allowed, digits := number(text)
	period, _ := number(text[min(digits+1, len(text)):])
	if allowed == 0 || period == 0 {
		return 0
	}
	return int((allowed-1)/period + 1)
}

// directory returns where the group that controls our CPU time is mounted, or "".
func (s *scratch) directory(self string) (dir string, v1 bool) {
	group, v1 := cpuGroup(s.read(self, "/cgroup"))
	if group == "" {
		return "", false
	}
	for mounts := s.read(self, "/mountinfo"); mounts != ""; {
		// ID parent device root point options [tags...] - type source options
		line := next(&mounts, '\n')
		var root, point string
		for range 5 {
			root, point = point, next(&line, ' ')
		}
		for line != "" && next(&line, ' ') != "-" {
		}
		kind := next(&line, ' ')
		next(&line, ' ')
		if v1 && kind == "cgroup" && listsCPU(line) || !v1 && kind == "cgroup2" {
			if path, ok := below(group, s.unescape(root)); ok {
				start := s.used
				s.unescape(point)
				s.addByte('/')
				s.add(path)
				return s.since(start), v1
			}
		}
	}
	return "", false
}

// cpuGroup picks from lines of "ID:controllers:path". The CPU controller belongs to
// version 2, whose ID is 0, unless a version 1 hierarchy has taken it.
func cpuGroup(lines string) (path string, v1 bool) {
	for lines != "" {
		line := next(&lines, '\n')
		if id := next(&line, ':'); listsCPU(next(&line, ':')) {
			return line, true
		} else if id == "0" {
			path = line
		}
	}
	return path, false
}

func listsCPU(list string) bool {
	for list != "" {
		if next(&list, ',') == "cpu" {
			return true
		}
	}
	return false
}

// below returns what follows root in group, if a mount of root leads to it.
// A group outside our cgroup namespace starts with "/..".
func below(group, root string) (path string, ok bool) {
	for root != "" {
		if next(&root, '/') != next(&group, '/') {
			return "", false
		}
	}
	rest := group
	return group, next(&rest, '/') != ".."
}

// next removes the text up to the first separator from *s, and returns it.
//
//go:noinline
func next(s *string, separator byte) (field string) {
	field, *s = *s, ""
	for i := range len(field) {
		if field[i] == separator {
			*s = field[i+1:]
			return field[:i]
		}
	}
	return field
}

// number reads the digits at the start of text. No limit is written "max" or "-1", which give 0.
func number(text []byte) (n uint64, digits int) {
	for ; digits < len(text) && text[digits]-'0' <= 9; digits++ {
		n = 10*n + uint64(text[digits]-'0')
	}
	return n, digits
}

// scratch is memory in which strings are built one after another. It drops what does not fit.
type scratch struct {
	bytes *[scratchSize]byte
	used  uint
}

func (s *scratch) addByte(c byte) {
	if s.used < scratchSize-1 { // the last byte stays zero, to end any path
		s.bytes[s.used] = c
		s.used++
	}
}

//go:noinline
func (s *scratch) add(text string) {
	for i := range len(text) {
		s.addByte(text[i])
	}
}

//go:noinline
func (s *scratch) since(start uint) string {
	text := s.bytes[start:s.used]
	return *(*string)(unsafe.Pointer(&text))
}

// unescape adds a path from mountinfo, where a byte may be a backslash and three octal digits.
func (s *scratch) unescape(path string) string {
	start := s.used
	for i := 0; i < len(path); i++ {
		c := path[i]
		if c == '\\' && i+3 < len(path) {
			c = path[i+1]<<6 | path[i+2]&7<<3 | path[i+3]&7
			i += 3
		}
		s.addByte(c)
	}
	return s.since(start)
}

func (s *scratch) open(dir, name string) (fd int) {
	start := s.used
	s.add(dir)
	s.add(name)
	s.addByte(0)
	return linux.Open(s.since(start), linux.O_CLOEXEC)
}

// read returns a file's contents, or as much as can be had.
func (s *scratch) read(dir, name string) string {
	fd := s.open(dir, name)
	start := s.used
	if fd >= 0 {
		for n := 1; n > 0; s.used += uint(max(n, 0)) {
			n = linux.Read(fd, s.bytes[s.used:scratchSize-1])
		}
		linux.Close(fd)
	}
	return s.since(start)
}
