package main

import "runtime"

type T struct{ text [4]string }

type shower interface{ show() string }

func (t *T) show() string { return t.text[0] }

func main() {
	done := make(chan string)
	runtime.SetFinalizer(&T{[4]string{"finalized"}}, func(s shower) { done <- s.show() })
	runtime.GC()
	println(<-done)
}
