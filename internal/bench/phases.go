package bench

// "mote bench -phases": where one program's launch goes.
//
// A tracing build stamps the start of each stage, and records nothing else. With a stamp of ours
// on either side of the launch, the stages add up to it, but for the opening of the log, which is left out.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/internal/goargs"
	"github.com/mote/mote/internal/launch"
	"github.com/mote/mote/internal/timeline"
	"github.com/mote/mote/runtime/measure/events"
)

// A phase is a stage of the launch, and its time in nanoseconds.
type phase struct {
	Name string `json:"name"`
	summary
	times []float64 // one for each launch that came to it; in ticks, until their rate is known
}

type phaseTimer struct {
	program   *debuginfo.Program
	command   *launch.Command
	recording *timeline.Recording
	phases    []*phase // in the order of their first appearance
}

func (o *Options) runPhases(ctx context.Context, scratch string, status *progress) error {
	path, err := o.buildTraced(scratch)
	if err != nil {
		return err
	}
	if err := o.plan.try(ctx, &subject{path: path}, o.args); err != nil {
		return fmt.Errorf("the program failed and was not timed: %w", err)
	}
	var t phaseTimer
	if t.program, err = debuginfo.Open(path); err != nil {
		return err
	}
	if t.recording, err = timeline.NewRecording(events.Exit); err != nil {
		return err
	}
	defer t.recording.Close()
	os.Setenv(events.PathVariable, t.recording.Path())
	if t.command, err = launch.New(path, o.args...); err != nil {
		return err
	}
	defer t.command.Close()
	if err := t.measure(ctx, o.plan, status); err != nil {
		return err
	}
	if o.json {
		out := json.NewEncoder(os.Stdout)
		out.SetIndent("", "  ")
		return out.Encode(map[string]any{"phases": t.phases})
	}
	return writePhases(os.Stdout, t.phases)
}

func (o *Options) buildTraced(scratch string) (string, error) {
	if o.dir != "" {
		if err := os.Chdir(o.dir); err != nil {
			return "", err
		}
	}
	if len(groupGoFiles(o.targets)) > 1 || isExecutable(o.targets[0]) {
		return "", errors.New("-phases takes one main package, which it builds with marks between the phases")
	}
	b, err := build.New("build", &goargs.Args{Flags: o.buildFlags, Packages: o.targets})
	if err != nil {
		return "", err
	}
	path, err := b.Traced().DebugTwin(scratch)
	if err != nil {
		return "", err
	}
	return path, rewrite(path)
}

func (t *phaseTimer) measure(ctx context.Context, p plan, status *progress) error {
	defer status.clear()
	start := time.Now()
	for round := 0; p.fractionDone(round, time.Since(start)) < 1; round++ {
		status.update("timing, %d%% done", int(100*p.fractionDone(round, time.Since(start))))
		if err := t.launch(); ctx.Err() != nil {
			return errors.New("interrupted")
		} else if err != nil {
			return err
		}
	}
	rate := t.recording.NanosecondsPerTick()
	for _, ph := range t.phases {
		for i := range ph.times {
			ph.times[i] *= rate
		}
		ph.summary = summarize(ph.times)
	}
	return nil
}

func (t *phaseTimer) launch() error {
	since := timeline.Ticks()
	_, err := t.command.Time()
	ended := timeline.Ticks()
	if err != nil {
		return fmt.Errorf("the program failed and was not timed: %w", err)
	}
	marks, _, err := t.recording.Take()
	if err != nil {
		return err
	}
	spent, order := map[string]int64{"kernel": marks[0].Ticks - since}, []string{"kernel"}
	marks = append(marks, events.Event{Ticks: ended})
	for i := 1; i < len(marks)-1; i++ { // a package may have several initialisers
		name := timeline.Stage(t.program, marks[i])
		if _, seen := spent[name]; !seen {
			order = append(order, name)
		}
		spent[name] += marks[i+1].Ticks - marks[i].Ticks
	}
	for _, name := range order {
		i := slices.IndexFunc(t.phases, func(ph *phase) bool { return ph.Name == name })
		if i < 0 {
			i, t.phases = len(t.phases), append(t.phases, &phase{Name: name})
		}
		t.phases[i].times = append(t.phases[i].times, float64(spent[name]))
	}
	return nil
}

func writePhases(w io.Writer, phases []*phase) error {
	var total, largest float64
	for _, ph := range phases {
		total, largest = total+ph.Median, max(largest, ph.Median)
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "Phase\tmedian\tmiddle half\tshare\n")
	for _, ph := range phases {
		fmt.Fprintf(table, "  %s\t%s\t%s – %s\t%4.1f%%  %s\n", printable(ph.Name), formatTime(ph.Median),
			formatTime(ph.Q1), formatTime(ph.Q3), 100*ph.Median/total, bar(ph.Median, largest))
	}
	table.Flush()
	_, err := fmt.Fprintf(w, "%s\nTimed %d launches. The medians add up to %s.\n", &text, phases[0].Samples, formatTime(total))
	return err
}
