// A typical use of package flag, for timing its launch.
package main

import (
	"flag"
	"fmt"
)

func main() {
	n := flag.Int("n", 3, "count")
	s := flag.String("s", "x", "name")
	flag.Parse()
	fmt.Println(*n, *s, flag.Args())
}
