// A typical use of package regexp, for timing its launch.
package main

import (
	"fmt"
	"regexp"
)

func main() {
	fmt.Println(regexp.MustCompile(`(\w+)@([a-z]+)\.com`).FindStringSubmatch("write to bob@example.com"))
}
