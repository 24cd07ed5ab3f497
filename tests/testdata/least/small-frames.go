// Functions with small frames can do without their stack checks, but one in each cycle has to keep its own.
package main

//go:noinline
func even(n int) bool { return n == 0 || odd(n-1) }

//go:noinline
func odd(n int) bool { return n != 0 && pass(n-1) }

//go:noinline
func pass(n int) bool { return even(n) }

//go:nosplit
//go:noinline
func through(f func(int) int, n int) int { return f(n) + 1 }

func viaNosplit(n int) int {
	if n == 0 {
		return 0
	}
	return through(viaNosplit, n-1)
}

var again func(int) int

func viaValue(n int) int {
	if n == 0 {
		return 0
	}
	return again(n-1) + 1
}

//go:noinline
func relay(n int) int { return again(n) + 1 }

func viaRelay(n int) int {
	if n == 0 {
		return 0
	}
	return relay(n - 1)
}

func main() {
	const depth = 200_000
	again = viaValue
	println(even(depth), viaNosplit(depth), viaValue(depth))
	again = viaRelay
	println(viaRelay(depth))
}
