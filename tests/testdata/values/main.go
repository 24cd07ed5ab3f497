// Values is a program to stop in, and to look at a value of every kind.
package main

import "errors"

type point struct{ X, Y int }

type named struct {
	point
	Label string
}

const answer = 42

var global = map[string]point{"origin": {}}

//go:noinline
func show[T any](generic T, text string, numbers []int, table map[int]string, queue chan point, value any, err error, f func() int) {
	println(&generic, text, numbers, table, queue, value, err, f(), len(global)) // stop here
}

func main() {
	queue := make(chan point, 3)
	queue <- point{1, 2}
	large := map[int]string{}
	for i := range 20 {
		large[i] = "many"
	}
	large[7] = "seven"
	show(named{point{3, 4}, "label"}, "text", []int{5, 6}, large, queue, &point{7, 8}, errors.New("failed"), func() int { return answer })
}
