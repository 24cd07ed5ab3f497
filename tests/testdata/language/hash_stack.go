// Hashing at the very end of a stack, which then has to grow in the middle of it.

package main

import (
	"fmt"
	"strings"

	"github.com/mote/mote/tests/internal/cases"
)

type twoStrings struct{ name, value string }

var (
	longKey   = twoStrings{strings.Repeat("n", 40), strings.Repeat("v", 40)}
	byStrings = map[twoStrings]int{}
)

//go:noinline
func lookUpAtDepth(depth int) int {
	if depth > 0 {
		return lookUpAtDepth(depth-1) * 3 / 3
	}
	return byStrings[longKey]
}

func hashAtEveryDepth() {
	for i := range 20 {
		byStrings[twoStrings{name: fmt.Sprint(i)}] = i
	}
	byStrings[longKey] = 1
	found, sum := make(chan int), 0
	for depth := range 400 {
		go func() {
			found <- lookUpAtDepth(depth)
			select {} // so that the next one has a fresh stack
		}()
		sum += <-found
	}
	fmt.Println(sum)
}

var _ = cases.Add("hash-at-stack-end", hashAtEveryDepth)

var _ = cases.Case{Name: "hash-at-stack-end-without-aes", Env: []string{"GODEBUG=cpu.aes=off"}, Run: hashAtEveryDepth}.Add()
