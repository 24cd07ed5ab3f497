//go:build unix

package main

import (
	"bufio"
	"cmp"
	"os"

	"github.com/mote/mote/internal/size"
)

const sizeDetails = `It builds one main package and lists its bytes by section, package and symbol.
Each list adds up to the file's size. The stock build beside it has -ldflags='-s -w'.

  -why SYMBOL  print instead the chain of references that keeps the symbol
  -top N       list the N largest packages and symbols (default 20; 0 for all)
  -json        print JSON, with every row

Other flags are for the build; see "mote help build".
`

func runSize(words []string) error {
	options, err := size.ParseOptions(words)
	if err != nil {
		return usageError{err}
	}
	out := bufio.NewWriter(os.Stdout)
	return cmp.Or(options.Run(out), out.Flush())
}
