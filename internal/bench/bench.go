// Package bench is "mote bench": it compares what programs cost to launch.
//
// Programs take turns, in a new order each round, so that a machine that speeds
// up or slows down does so for all alike. One that fails at any point loses all
// its figures.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/mote/mote/internal/goargs"
)

// Options are a command line of "mote bench".
type Options struct {
	plan       plan
	write      func(io.Writer, []*subject) error
	dir        string
	buildFlags goargs.Flags
	targets    []string
	args       []string

	phases, json bool
}

// ParseOptions reads the words that follow "mote bench".
func ParseOptions(words []string) (*Options, error) {
	args, err := goargs.ParseMixed(words, "runs", "time", "timeout")
	if err != nil {
		return nil, err
	}
	o := &Options{
		plan:       plan{budget: 3 * time.Second, timeout: time.Minute},
		dir:        args.Flags.Get("C"),
		buildFlags: args.Flags.Without("C", "runs", "time", "timeout", "json", "benchstat", "phases"),
		targets:    args.Packages,
		args:       args.Rest,
	}
	if len(o.targets) == 0 {
		o.targets = []string{"."}
	}
	if len(args.Flags.Only("o", "n")) > 0 {
		return nil, errors.New("bench takes neither -o nor -n; -runs sets the number of launches")
	}
	if err := o.plan.set(args.Flags); err != nil {
		return nil, err
	}
	if o.phases, err = args.Flags.On("phases"); err != nil {
		return nil, err
	}
	if asBenchstat, _ := args.Flags.On("benchstat"); asBenchstat && o.phases {
		return nil, errors.New("-phases prints a table or -json, not -benchstat")
	}
	o.json, _ = args.Flags.On("json") // chooseFormat reports a bad value
	o.write, err = chooseFormat(args.Flags)
	return o, err
}

func (p *plan) set(flags goargs.Flags) (err error) {
	for _, f := range flags {
		switch f.Name {
		case "runs":
			if p.runs, err = strconv.Atoi(f.Value); err != nil || p.runs < 1 {
				return fmt.Errorf("-runs needs a positive number, not %q", f.Value)
			}
		case "time":
			p.budget, err = positiveDuration(f)
		case "timeout":
			p.timeout, err = positiveDuration(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func positiveDuration(f goargs.Flag) (time.Duration, error) {
	d, err := time.ParseDuration(f.Value)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("-%s needs a positive duration such as 10s, not %q", f.Name, f.Value)
	}
	return d, nil
}

func chooseFormat(flags goargs.Flags) (func(io.Writer, []*subject) error, error) {
	asJSON, err1 := flags.On("json")
	asBenchstat, err2 := flags.On("benchstat")
	switch err := errors.Join(err1, err2); {
	case err != nil:
		return nil, err
	case asJSON && asBenchstat:
		return nil, errors.New("give only one of -json and -benchstat")
	case asJSON:
		return writeJSON, nil
	case asBenchstat:
		return writeBenchstat, nil
	}
	return writeTable, nil
}

// Run measures the targets. The report goes to standard output, progress and failures to standard error.
func (o *Options) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait for the launch in hand
	scratch, err := os.MkdirTemp("", "mote-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	status := newProgress(os.Stderr)
	if o.phases {
		return o.runPhases(ctx, scratch, status)
	}
	subjects, err := o.gather(scratch, status)
	if err != nil {
		return err
	}
	if err := o.plan.measure(ctx, subjects, o.args, status); err != nil {
		return err
	}
	if err := o.write(os.Stdout, subjects); err != nil {
		return err
	}
	var failures []error
	for _, s := range subjects {
		if s.err != nil {
			failures = append(failures, fmt.Errorf("%s failed and was not timed: %w", s.label(), s.err))
		}
	}
	return errors.Join(failures...)
}
