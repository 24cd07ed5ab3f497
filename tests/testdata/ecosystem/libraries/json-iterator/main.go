// json-iterator goes through reflect2, which links to the runtime's maps, allocator and list of types.
package main

import (
	"fmt"

	"ecosystem/internal/codec"
	jsoniter "github.com/json-iterator/go"
	"github.com/modern-go/reflect2"
)

func main() {
	json := jsoniter.ConfigCompatibleWithStandardLibrary
	codec.Exercise(json.Marshal, json.Unmarshal)
	fmt.Println(reflect2.TypeByName("codec.record").Type1().NumField())
}
