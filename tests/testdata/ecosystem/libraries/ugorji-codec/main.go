// ugorji's codec links to the fast forms of the map operations, growslice and mallocgc.
package main

import (
	"ecosystem/internal/codec"
	ugorji "github.com/ugorji/go/codec"
)

func main() {
	format := new(ugorji.CborHandle)
	format.Canonical = true
	codec.Exercise(func(value any) (data []byte, err error) {
		err = ugorji.NewEncoderBytes(&data, format).Encode(value)
		return data, err
	}, func(data []byte, value any) error {
		return ugorji.NewDecoderBytes(data, format).Decode(value)
	})
}
