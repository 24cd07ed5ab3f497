package main

import "github.com/mote/mote/internal/explain"

const explainDetails = `It builds one main package and runs it under ptrace, from the kernel's first stack
to main.main and the life of a goroutine. Every value shown is read from the process.
  -html FILE  write the story as one self-contained page with diagrams, in place of the text
Other flags are for the build; see "mote help build".
`

func runExplain(words []string) error {
	options, err := explain.ParseOptions(words)
	if err != nil {
		return usageError{err}
	}
	return options.Run()
}
