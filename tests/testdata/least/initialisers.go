// Each of these needs an initialiser that is left out of programs which do not.
package main

import (
	"io/fs"
	"iter"
	"runtime"
	"strings"
	"unicode"
)

func main() {
	println(fs.ErrNotExist.Error(), unicode.Is(unicode.Scripts["Greek"], 'λ'), strings.Index(strings.Repeat("ab", 50)+"needle", "needle"))
	done := make(chan bool)
	go func() {
		defer close(done)
		next, _ := iter.Pull(func(func(int) bool) { runtime.Goexit() })
		next()
		println("not reached")
	}()
	<-done
}
