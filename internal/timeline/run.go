package timeline

// "mote run -trace FILE".

import (
	"errors"
	"fmt"
	"os"

	"github.com/mote/mote/internal/build"
	"github.com/mote/mote/internal/debuginfo"
	"github.com/mote/mote/runtime/measure/events"
)

// Run builds and runs a program, and writes its timeline to a file however the program ends.
// If that is written, the error is the program's own.
func Run(b *build.Build, path string) error {
	// Find out now that the file cannot be written, but keep an older trace through a failed build.
	_, missing := os.Lstat(path)
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return fmt.Errorf("-trace: %w", err)
	}
	defer out.Close()
	recording, err := NewRecording(events.EndCycle)
	if err != nil {
		return err
	}
	defer recording.Close()
	executable, outcome := b.Traced().RunBeside(events.PathVariable + "=" + recording.Path())
	if executable == "" {
		if missing != nil {
			os.Remove(path)
		}
		return outcome
	}
	ended := Ticks()
	list, dropped, err := recording.Take()
	if err != nil {
		return errors.Join(outcome, err)
	}
	if dropped > 0 {
		fmt.Fprintf(os.Stderr, "mote: the trace holds the first %d events, and leaves out %d later ones\n", len(list), dropped)
		ended = list[len(list)-1].Ticks
	}
	program, err := debuginfo.Open(executable)
	if err != nil {
		return err
	}
	out.Truncate(0) // which a pipe or a terminal refuses, and has no need of
	if err := errors.Join(writeChrome(out, program, list, ended, recording.NanosecondsPerTick()), out.Close()); err != nil {
		return fmt.Errorf("-trace: %w", err)
	}
	return outcome
}
