// These instances have the same instructions. Those for numbers can be one, but that for pointers has other stack maps.
package main

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

//go:noinline
func hold[T any](value T, depth int) T {
	descend(depth)
	return value
}

func main() {
	local := 7
	println(hold(int64(-1), 1), hold(uint64(2), 1))
	moved := hold(&local, 100_000)
	*moved++
	println(local, moved == &local)
}
