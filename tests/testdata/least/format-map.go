// The only map that fmt can meet is behind a pointer, in a private field.
package main

import (
	"fmt"
	"os"
)

type index struct{ places map[string]int }

func main() { fmt.Fprintln(os.Stderr, &index{map[string]int{"b": 2, "a": 1}}) }
