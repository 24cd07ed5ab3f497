// Framepointer calls assembly that breaks the rules by leaving another value in BP, which stock Go tolerates.
package main

func clobber(n int) int

var indirect = clobber

//go:noinline
func direct(n int) int { return clobber(n) + clobber(n+1) + n }

func main() {
	words := [...]int{1, 2, 3}
	for i := range words {
		words[i] = direct(words[i]) + indirect(words[i]) + words[i]
	}
	println(words[0], words[1], words[2])
}
