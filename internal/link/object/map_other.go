//go:build !unix

package object

import "os"

func mapFile(path string) (contents []byte, release func(), err error) {
	contents, err = os.ReadFile(path)
	return contents, func() {}, err
}
