// Args prints its command line, which the runtime found on the stack that the kernel made.
package main

import (
	"fmt"
	"os"
)

func main() {
	for i, arg := range os.Args {
		fmt.Printf("arg[%d]: %v\n", i, arg)
	}
}
