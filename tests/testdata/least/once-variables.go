// Each of these needs a function that is left out of programs which do not.
package main

import (
	"hash/crc32"
	"html"
	"os"
)

func main() {
	castagnoli := crc32.Checksum([]byte("a"), crc32.MakeTable(crc32.Castagnoli))
	_, err := os.FindProcess(os.Getpid())
	println(os.Getenv("PATH") != "", html.UnescapeString("&eacute;"), crc32.ChecksumIEEE([]byte("a")), castagnoli, err == nil)
}
