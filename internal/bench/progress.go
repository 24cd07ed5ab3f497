package bench

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/term"
)

// A progress tells the user what is happening: on a terminal in one line that
// is redrawn, elsewhere in a new line now and then. It writes only between
// launches, and seldom, so as not to disturb them.
type progress struct {
	out      *os.File
	terminal bool
	interval time.Duration
	last     time.Time
}

const eraseLine = "\r\x1b[K"

func newProgress(out *os.File) *progress {
	p := &progress{out: out, interval: 2 * time.Second, last: time.Now()}
	if term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb" {
		p.terminal, p.interval = true, 100*time.Millisecond
	}
	return p
}

// note prints a line that stays.
func (p *progress) note(format string, args ...any) {
	p.clear()
	fmt.Fprintf(p.out, "mote: "+format+"\n", args...)
}

// update shows a passing state, unless one was shown a moment ago.
func (p *progress) update(format string, args ...any) {
	if time.Since(p.last) < p.interval {
		return
	}
	p.last = time.Now()
	if p.terminal {
		fmt.Fprintf(p.out, eraseLine+"mote: "+format, args...)
	} else {
		p.note(format, args...)
	}
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(p.out, eraseLine)
	}
}
