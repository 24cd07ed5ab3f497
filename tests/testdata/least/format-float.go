// The only float that fmt can meet is of a defined type, in a private field.
package main

import (
	"fmt"
	"os"
)

type ratio float32

type row struct{ cells []ratio }

func main() { fmt.Fprintln(os.Stderr, row{[]ratio{0.25}}) }
