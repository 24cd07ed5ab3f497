// The runtime's assembly for copying, clearing and hashing, at every size and alignment that takes a
// different path, with and without the processor's optional instructions.

package main

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"math/bits"
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/mote/mote/tests/internal/cases"
)

// onEachCPU registers a case as it is, and again with the optional instructions turned off.
func onEachCPU(name string, run func()) bool {
	cases.Add(name, run)
	return cases.Case{Name: name + "-baseline-cpu", Run: run, Env: []string{"GODEBUG=cpu.all=off"}}.Add()
}

// tellingSizes returns every size up to past the longest unrolled path, and those around the later thresholds.
func tellingSizes() (sizes []int) {
	for size := range 560 {
		sizes = append(sizes, size)
	}
	for size := 2040; size < 2060; size++ {
		sizes = append(sizes, size)
	}
	return append(sizes, 4095, 4096, 5003)
}

func noise(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(uint32(i)*2654435761>>24) | 1
	}
	return b
}

// fenced returns memory with an inaccessible page on each side.
func fenced(size int) []byte {
	const page = 4096
	all := cases.Must(syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE))
	cases.Do(syscall.Mprotect(all[page:page+size], syscall.PROT_READ|syscall.PROT_WRITE))
	return all[page : page+size]
}

var _ = onEachCPU("memmove-everywhere", func() {
	const margin = 5400
	original := noise(3*margin + 200)
	memory, moves := bytes.Clone(original), 0
	for _, size := range tellingSizes() {
		distances := []int{0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 127, 128, 129, size - 1, size, size + 1, size + 40}
		for to := margin; to < margin+32; to++ {
			for _, distance := range distances {
				for _, from := range [2]int{to - distance, to + distance} {
					copy(memory[to:to+size], memory[from:])
					if !bytes.Equal(memory[to:to+size], original[from:from+size]) {
						cases.Check(false, "%d bytes from %d to %d arrive changed", size, from, to)
					}
					copy(memory[to:to+size], original[to:])
					if !bytes.Equal(memory[to-160:to+size+160], original[to-160:to+size+160]) {
						cases.Check(false, "%d bytes from %d to %d spill over", size, from, to)
					}
					moves++
				}
			}
		}
	}
	fmt.Println(moves, "moves")
})

var _ = onEachCPU("memclr-everywhere", func() {
	original, zeros := noise(5600), make([]byte, 5600)
	memory, clears := bytes.Clone(original), 0
	for _, size := range tellingSizes() {
		for at := 200; at < 264; at++ {
			clear(memory[at : at+size])
			cleared := bytes.Equal(memory[at:at+size], zeros[:size])
			copy(memory[at:at+size], original[at:])
			cases.Check(cleared && bytes.Equal(memory, original), "clearing %d bytes at %d", size, at)
			clears++
		}
	}
	fmt.Println(clears, "clears")
})

// Ranges of many megabytes bypass the cache.
var _ = cases.Add("memory-in-megabytes", func() {
	const size = 33<<20 + 13
	original := noise(size + 200)
	memory := make([]byte, len(original))
	for _, at := range []int{0, 1, 63} {
		copy(memory[at:at+size], original[7:])
		fmt.Println(bytes.Equal(memory[at:at+size], original[7:7+size]), bytes.Count(memory, []byte{0}))
		clear(memory[at+2 : at+size-2])
		fmt.Println(len(memory) - bytes.Count(memory, []byte{0}))
		clear(memory)
	}
	for _, shift := range [][2]int{{3, 100}, {100, 3}} {
		to, from := shift[0], shift[1]
		copy(memory, original)
		copy(memory[to:to+size], memory[from:])
		fmt.Println(bytes.Equal(memory[to:to+size], original[from:from+size]), bytes.Equal(memory[to+size:], original[to+size:]))
	}
})

var _ = onEachCPU("memory-stays-in-range", func() {
	const room = 8192
	memory, seed := fenced(room), maphash.MakeSeed()
	copy(memory, noise(room))
	for _, size := range tellingSizes() {
		first, last := memory[:size], memory[room-size:]
		copy(first, last)
		hash := maphash.Comparable(seed, unsafe.String(unsafe.SliceData(first), size))
		copy(last, first)
		same := hash == maphash.Comparable(seed, unsafe.String(unsafe.SliceData(last), size))
		cases.Check(same, "the hash of %d bytes depends on their address", size)
		clear(first)
		clear(last)
		copy(memory, noise(room))
	}
	fmt.Println("no fault")
})

var _ = onEachCPU("words-are-never-torn", func() {
	runtime.GOMAXPROCS(2)
	words, ones := make([]uint64, 400), make([]uint64, 400)
	for i := range ones {
		ones[i] = ^uint64(0)
	}
	var finished atomic.Bool
	go func() {
		for round := range cases.Scale(100000) {
			part := words[round%7:][:round%390]
			copy(part, ones)
			clear(part)
		}
		finished.Store(true)
	}()
	for !finished.Load() {
		for i := range words {
			if w := atomic.LoadUint64(&words[i]); w != 0 && w != ^uint64(0) {
				cases.Check(false, "word %d was %#x", i, w)
			}
		}
		runtime.Gosched()
	}
	fmt.Println("whole")
})

// Flipping one bit of the input should flip each bit of the hash half of the time. The tolerance is more
// than eight standard deviations.
var _ = onEachCPU("hash-avalanche", func() {
	const trials = 400
	for _, size := range []int{1, 2, 3, 4, 7, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129, 300} {
		data := noise(size)
		text := unsafe.String(&data[0], size)
		for bit := 0; bit < 8*size; bit += 1 + size/8 {
			var flips [64]int
			for range trials {
				seed := maphash.MakeSeed()
				before := maphash.Comparable(seed, text)
				data[bit/8] ^= 1 << (bit % 8)
				for changed := before ^ maphash.Comparable(seed, text); changed != 0; changed &= changed - 1 {
					flips[bits.TrailingZeros64(changed)]++
				}
			}
			for out, n := range flips {
				if n < trials/2-85 || n > trials/2+85 {
					cases.Check(false, "size %d: bit %d flips bit %d in %d of %d trials", size, bit, out, n, trials)
				}
			}
		}
	}
	fmt.Println("mixed")
})
