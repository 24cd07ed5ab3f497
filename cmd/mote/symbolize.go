//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mote/mote/internal/symbolize"
)

const symbolizeDetails = `The binary is the one that crashed, built again with -debug added; any other
is refused. The text comes from the file, or else from standard input. Whatever
surrounds the traceback, such as a logger's prefixes, passes through.
`

func runSymbolize(args []string) error {
	if len(args) == 0 || len(args) > 2 {
		return usageError{errors.New("symbolize takes a binary built with -debug, and at most one file of text")}
	}
	twin, err := symbolize.Open(args[0])
	if err != nil {
		return err
	}
	var report []byte
	if len(args) == 2 && args[1] != "-" {
		report, err = os.ReadFile(args[1])
	} else {
		report, err = io.ReadAll(os.Stdin)
	}
	if err != nil {
		return err
	}
	text, err := twin.Text(string(report))
	if err == nil {
		_, err = fmt.Print(text)
	}
	return err
}
