package main

type T struct{ text string }

func (T) A()               {}
func (t *T) Error() string { return t.text }

var failure = T{"text"}

func main() { panic(&failure) }
