// Subject is never run. It gives the tests real code to pack, and it keeps every table alive.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"unsafe"

	"github.com/mote/mote/runtime/goroutine/table"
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
	site := table.Find(1).SiteAt(2)
	file, _ := site.Position()
	start, limit := table.StaticData()
	types, end := table.Types()
	table.EachRoot(func(uintptr, table.Bitmap) {})
	fmt.Println(file.Len(), start, limit, types, end, table.InitTasks(), table.Typelinks(), table.TypeDescriptorsLen(),
		table.FindItab(1, 2), table.BuildID(), table.TextAt(0))
	json.NewEncoder(os.Stdout).Encode([]any{sha256.Sum256(nil), größe(0), &allPointers, &pairs, &sparse, &nested})
	elsewhere()
}

func elsewhere() {
	println("here")
//line другой.y:7
	println("there")
}
