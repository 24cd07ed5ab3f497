package main

import "unique"

type name struct {
	counts struct{ a, b int }
	parts  [2]struct{ text string }
}

func main() {
	var n name
	n.parts[1].text = "x"
	println(unique.Make(n) == unique.Make(n), unique.Make(n).Value().parts[1].text)
}
