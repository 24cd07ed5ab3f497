// The command line, and the builds.

package size

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/link"
)

// Options are a parsed command line.
type Options struct {
	build *goargs.Args
	why   string
	json  bool
	top   int
}

// ParseOptions reads the words after "mote size".
func ParseOptions(words []string) (*Options, error) {
	args, err := goargs.ParseMixed(words, "why", "top")
	if err != nil {
		return nil, err
	}
	o := &Options{why: args.Flags.Get("why"), top: 20}
	if o.json, err = args.Flags.On("json"); err != nil {
		return nil, err
	}
	if top := args.Flags.Get("top"); top != "" {
		if o.top, err = strconv.Atoi(top); err != nil || o.top < 0 {
			return nil, fmt.Errorf("-top takes a number of rows, or 0 for all, not %q", top)
		}
	}
	if len(args.Flags.Only("why")) > 0 && o.why == "" {
		return nil, errors.New("-why takes the name of a symbol")
	}
	if len(args.Flags.Only("o", "n")) > 0 || len(args.Rest) > 0 {
		return nil, errors.New("size builds a program and throws it away, so it takes no -o, -n or arguments")
	}
	o.build = &goargs.Args{Flags: args.Flags.Without("why", "top", "json"), Packages: args.Packages}
	return o, nil
}

// Run builds the program and prints the answer.
func (o *Options) Run(w io.Writer) error {
	return build.Inspect(o.build, func(b *build.Build, scratch string) error { return o.answer(w, b, scratch) })
}

func (o *Options) answer(w io.Writer, b *build.Build, scratch string) error {
	program, linked, err := b.Report(scratch, o.why)
	if err != nil {
		return err
	} else if o.why != "" {
		return o.explain(w, linked)
	}
	stock, err := b.StockSize(scratch)
	if err != nil {
		return err
	}
	report := newReport(program, linked, stock)
	if o.json {
		return writeJSON(w, report)
	}
	report.write(w, o.top)
	return nil
}

func (o *Options) explain(w io.Writer, linked *link.Report) error {
	if linked.NotFound != "" {
		return errors.New(linked.NotFound)
	}
	var chain, reasons, lines []string
	for _, step := range linked.Chain {
		line := step.Symbol
		if step.Reason != "" {
			line += "  (" + step.Reason + ")"
		}
		chain, reasons, lines = append(chain, step.Symbol), append(reasons, step.Reason), append(lines, line)
	}
	if o.json {
		return writeJSON(w, map[string]any{"symbol": o.why, "chain": chain, "reasons": reasons})
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n  -> "))
	return err
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
