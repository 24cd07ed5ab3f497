// A typical use of package json, for timing its launch.
package main

import (
	"encoding/json"
	"os"
)

type T struct {
	Name string
	Tags []string
	N    float64
}

func main() {
	var t T
	json.Unmarshal([]byte(`{"Name":"a","Tags":["x","y"],"N":1.5}`), &t)
	json.NewEncoder(os.Stdout).Encode(t)
}
