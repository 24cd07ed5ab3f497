package bench

// The three passes: one trial run that can explain a failure, a few traced
// rounds for the counts, and many undisturbed rounds for the times.

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/mote/mote/internal/launch"
)

const (
	minRounds, maxRounds = 10, 1000 // timed, unless -runs is given
	maxTracedRounds      = 9
	tracedShare          = 3   // traced rounds stop after this fraction of the budget
	keptOutput           = 400 // bytes of a failing program's standard error
)

type plan struct {
	runs    int           // timed rounds; 0 means as many as fit in budget
	budget  time.Duration // for the timed rounds
	timeout time.Duration // for a trial run
}

// A contender is a subject that passed its trial.
type contender struct {
	*subject
	command *launch.Command
}

func (p plan) measure(ctx context.Context, subjects []*subject, args []string, status *progress) error {
	defer status.clear()
	var field []contender
	for _, s := range subjects {
		status.update("trying %s", s.label())
		if s.err = p.try(ctx, s, args); s.err != nil {
			continue
		}
		command, err := launch.New(s.path, args...)
		if err != nil {
			return err
		}
		defer command.Close()
		field = append(field, contender{s, command})
	}
	if len(field) > 1 { // the floor alone says nothing
		p.trace(ctx, field, status)
		p.time(ctx, field, status)
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return nil
}

// try runs the subject once, which also brings it into the page cache, and records its size.
func (p plan) try(ctx context.Context, s *subject, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	var stderr head
	cmd := exec.CommandContext(ctx, s.path, args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			return fmt.Errorf("still running after %v (see -timeout)", p.timeout)
		}
		if text := strings.TrimSpace(string(stderr)); text != "" {
			return fmt.Errorf("%w: %q", err, text)
		}
		return err
	}
	info, err := os.Stat(s.path)
	if err == nil {
		s.add(fileSize, info.Size())
	}
	return err
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), keptOutput-len(*h))]...)
	return len(p), nil
}

func (p plan) trace(ctx context.Context, field []contender, status *progress) {
	var untraceable error
	more := func(round int, spent time.Duration) bool {
		return untraceable == nil && round < maxTracedRounds && (round == 0 || spent < p.budget/tracedShare)
	}
	interleave(ctx, field, more, func(c contender, round int) error {
		status.update("counting system calls, round %d", round+1)
		counts, err := c.command.Trace()
		if errors.Is(err, launch.ErrNoTrace) {
			untraceable = err
			return nil
		}
		c.add(peakMemory, counts.PeakBytes)
		c.add(systemCalls, counts.Syscalls)
		c.add(threads, counts.Threads)
		return err
	})
	if untraceable != nil {
		status.note("no figures for memory, system calls and threads: %v", untraceable)
	}
}

func (p plan) time(ctx context.Context, field []contender, status *progress) {
	more := func(round int, spent time.Duration) bool {
		done := p.fractionDone(round, spent)
		status.update("timing, %d%% done", int(100*min(done, 1)))
		return done < 1
	}
	interleave(ctx, field, more, func(c contender, _ int) error {
		timing, err := c.command.Time()
		c.add(wallTime, int64(timing.Wall))
		c.add(cpuTime, int64(timing.CPU))
		c.add(pageFaults, timing.Faults)
		return err
	})
}

func (p plan) fractionDone(rounds int, spent time.Duration) float64 {
	n := float64(rounds)
	if p.runs > 0 {
		return n / float64(p.runs)
	}
	return min(n/minRounds, max(n/maxRounds, float64(spent)/float64(p.budget)))
}

// interleave launches each contender once a round. The order changes because a
// program runs in the caches, and amid the clean-up, that the last one left.
func interleave(ctx context.Context, field []contender, more func(round int, spent time.Duration) bool, run func(c contender, round int) error) {
	order := rand.New(rand.NewPCG(1, 1))
	start := time.Now()
	for round := 0; ctx.Err() == nil && more(round, time.Since(start)); round++ {
		for _, i := range order.Perm(len(field)) {
			if c := field[i]; c.err == nil {
				if c.err = run(c, round); c.err != nil {
					clear(c.samples[:])
				}
			}
		}
	}
}
