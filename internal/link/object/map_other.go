//go:build !unix

package object

import "os"

func mapFile(path string) ([]byte, error) { return os.ReadFile(path) }
