// goccy/go-json compiles type descriptors into programs for an interpreter that works on raw addresses.
package main

import (
	"ecosystem/internal/codec"
	json "github.com/goccy/go-json"
)

func main() { codec.Exercise(json.Marshal, json.Unmarshal) }
