// Subject is never run. It gives the tests real code to describe, and it keeps every table alive.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"unsafe"
)

type pair struct {
	p *int
	n [2]int
}

var (
	allPointers [1 << 18]*int
	pairs       [1 << 16]pair
	sparse      struct {
		first *int
		void  [1 << 26]byte
		last  *int
	}
	nested [3]struct {
		n     int
		inner [1 << 15]string
	}
	wide [99]struct {
		numbers [1000]int
		last    *int
	}
)

//go:noinline
func größe[T any](v T) uintptr {
	var wide [100]pair
	keep(&wide)
	return unsafe.Sizeof(v)
}

//go:noinline
func keep(p *[100]pair) { p[1] = p[2] }

//go:nosplit
//go:noinline
func unsplit(n int) int { return n + len(os.Args) }

func started(n int) { println(n) }

func main() {
	go started(unsplit(1))
	fmt.Println(reflect.SliceOf(reflect.TypeOf(0)), reflect.ValueOf(os.Stdout).MethodByName("Name"))
	json.NewEncoder(os.Stdout).Encode([]any{sha256.Sum256(nil), größe(0), &allPointers, &pairs, &sparse, &nested, &wide})
	elsewhere()
}

func elsewhere() {
	println("here")
//line другой.y:7
	println("there")
}
