//go:build unix

package main

// The table of commands, and the help that is made from it.

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mote/mote/internal/build"
)

type command struct {
	name      string
	arguments string // synopsis
	summary   string
	details   string
	run       func(args []string) error
}

var commands = []command{
	{"build", "[flags] [packages]", "compile packages, as go build does", buildFlags("build") + multiDetails, goVerb("build", (*build.Build).Go)},
	{"install", "[flags] [packages, or package@version]", "compile and install packages, as go install does", buildFlags("install"), goVerb("install", (*build.Build).Go)},
	{"run", "[flags] package [arguments]", "compile a program and become it", buildFlags("run") + traceDetails, runProgram},
	{"test", "[flags] [packages] [flags]", "test packages, as go test does", buildFlags("test"), goVerb("test", (*build.Build).Go)},
	{"vet", "[flags] [packages]", "run go vet on packages as mote compiles them", buildFlags("vet"), goVerb("vet", (*build.Build).Go)},
	{"fix", "[flags] [packages]", "run go fix on packages as mote compiles them", buildFlags("fix"), goVerb("fix", (*build.Build).Go)},
	{"list", "[flags] [packages]", "list packages as mote compiles them, or modules", buildFlags("list"), goVerb("list", (*build.Build).Go)},
	{"bench", "[flags] [packages and executables] [-- arguments]", "compare what programs cost to launch", benchDetails, runBench},
	{"explain", "[flags] package or executable [-- arguments]", "narrate what the runtime does for a program, with live values", explainDetails, runExplain},
	{"size", "[flags] package", "show where a program's bytes go", sizeDetails, runSize},
	{"symbolize", "binary [file]", "restore the traceback of a program built with -strip", symbolizeDetails, runSymbolize},
	{"goroot", "[-lean]", "print the GOROOT that holds mote's runtime", gorootDetails, printGOROOT},
	{"clean", "[arguments]", "empty mote's cache", cleanDetails, clean},
	{"version", "[-m] [files]", "print the versions of mote and of the Go toolchain it would use", versionDetails, version},
	delegated("env", "print Go's environment as mote sets it", "With -w or -u it changes the go command's own defaults.\n", env),
	delegated("doc", "show documentation, as go doc does", "", build.OnSources),
	delegated("fmt", "format packages, as go fmt does", "", build.OnSources),
	delegated("generate", "run generators, as go generate does", generatorDetails, build.OnSources),
	delegated("tool", "run a tool, as go tool does", generatorDetails, build.OnSources),
	delegated("get", "change a module's dependencies, as go get does", "", build.Plain),
	delegated("mod", "maintain a module, as go mod does", "", build.Plain),
	delegated("work", "maintain a workspace, as go work does", "", build.Plain),
}

const multiDetails = `
With -multi -o FILE, all the main packages become tools in one executable. It runs the
one whose name it was started under, or else the one that its first argument names.
"FILE -install DIR" makes a link for each.
`

const benchDetails = `Each package is built with mote and with stock Go. All the programs get the
arguments, and take turns with a "floor" that does nothing but exit.

  -runs N     time N launches of each (default: 10 to 1000, as -time allows)
  -time D     time launches for about D in all (default 3s)
  -timeout D  give up on a program whose first run takes longer (default 1m)
  -json       print JSON in place of the table
  -benchstat  print every sample, in the format that benchstat reads
  -phases     show instead where one package's launch goes: the kernel, the
              runtime's boot, each package's init, main and exit

Other flags are for the builds; see "mote help build".
`

const explainDetails = `It runs one main package, or an executable that was built with -debug, under ptrace.
It tells of the boot, and then of the first goroutine, stack growth, wait on a channel,
collection and panic. Every value shown is read from the process.
  -html FILE  write the story as one self-contained page with diagrams, in place of the text
Other flags are for the build; see "mote help build".
`

const gorootDetails = `With this GOROOT, CGO_ENABLED=0 and the build tag mote, tools such as gopls
and staticcheck see the runtime as it is compiled. With -lean it holds the
lean os, which also needs the tag motelean.
`

const environment = `
Environment:
  MOTE_CACHE   where mote keeps its files (default: mote in the user's cache directory)
  MOTE_SOURCE  a checkout of mote whose runtime to use in place of the built-in one
`

func buildFlags(verb string) string {
	return `It takes the flags in "go help ` + verb + `", and these:

  -debug     keep symbols and DWARF, for debuggers and profilers
  -strip     leave out function names and line numbers too
  -lean      use a small subset of package os, for smaller programs
  -lowpause  collect garbage beside the program, for short pauses with a large heap
  -check     build the runtime with its internal checks, which are slow

cgo, -race, loading plugins and targets other than linux/amd64 are not supported.
`
}

func findCommand(name string) (command, error) {
	for _, c := range commands {
		if c.name == name {
			return c, nil
		}
	}
	return command{}, usageError{fmt.Errorf("unknown command %q; run mote help", name)}
}

func overview() string {
	var text strings.Builder
	text.WriteString("Mote builds Go programs into small static executables that run on its own runtime.\n\n")
	text.WriteString("Usage: mote <command> [arguments]\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(&text, "  %-9s %s\n", c.name, c.summary)
	}
	text.WriteString("  help      describe a command\n" + environment)
	return text.String()
}

func help(args []string) error {
	if len(args) > 1 {
		return usageError{errors.New("help takes one command")}
	}
	if len(args) == 0 || args[0] == "help" {
		_, err := fmt.Print(overview())
		return err
	}
	c, err := findCommand(args[0])
	if err != nil {
		return err
	}
	_, err = fmt.Printf("Usage: mote %s %s\n\n%s%s.\n%s", c.name, c.arguments, strings.ToUpper(c.summary[:1]), c.summary[1:], c.details)
	return err
}
