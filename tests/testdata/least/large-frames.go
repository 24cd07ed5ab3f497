// No function here calls itself, but together their frames are more than a first stack.
package main

//go:noinline
func sum(words *[100]int) (total int) {
	for _, word := range words {
		total += word
	}
	return total
}

//go:noinline
func inner(n int) int { return sum(&[100]int{n, 99: n}) }

//go:noinline
func middle(n int) int {
	words := [100]int{n}
	return inner(n+1) + sum(&words)
}

//go:noinline
func outer(n int) int {
	words := [100]int{50: n}
	return middle(n+1) + sum(&words)
}

func main() { println(outer(1)) }
