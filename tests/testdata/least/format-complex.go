// Formatting a complex number takes the code for floats, though no value has such a type.
package main

import (
	"fmt"
	"os"
)

func main() { fmt.Fprintln(os.Stderr, complex64(1+2i)) }
