package command

import (
	"html"
	"regexp"
	"strconv"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

// In reusesG, the first goroutine is sure to be dead when the last starts.
const reusesG = `package main

import "runtime"

var ready = start()

func start() bool { return runtime.NumGoroutine() == 1 }

func main() {
	for range 2 {
		go work()
		for runtime.NumGoroutine() > 1 {
			runtime.Gosched()
		}
	}
	println("ready", ready)
}

func work() {}
`

func newTracedProject(t *testing.T, program string) *project {
	if err := harness.CanTrace(); err != nil {
		t.Skip(err)
	}
	return newProject(t, files{"main.go": program})
}

// A story is read from its start to its end, with every run of white space as one space.
type story struct {
	t    *testing.T
	rest string
}

// next returns the groups of the next match.
func (s *story) next(pattern string) []string {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	at := re.FindStringIndex(s.rest)
	if at == nil {
		s.t.Fatalf("no %s in the rest of the story:\n%s", pattern, s.rest)
	}
	groups := re.FindStringSubmatch(s.rest)[1:]
	s.rest = s.rest[at[1]:]
	return groups
}

func TestExplainAgreesWithItself(t *testing.T) {
	t.Parallel()
	p := newTracedProject(t, reusesG).with("GOMAXPROCS=1")
	s := &story{t, regexp.MustCompile(`\s+`).ReplaceAllString(p.mote("explain", ".", "--", "two words"), " ")}
	argument := s.next(`argv\[1\] (0x\w+)`)[0]
	argv := s.next(`(0x\w+) argv\[0\]`)[0]
	s.next(`rt0/rt0_linux_amd64.s:\d+ LEAQ 0x8\(SP\), SI 2 ` + argv)
	s.next(`argslice\[1\] ` + argument + ` 9 "two words"`)

	s.next(`gfget finds no free g`)
	g := s.next(`malg makes a g at (0x\w+), and takes a stack of 2048 bytes`)[0]
	s.next(`from _Gidle to _Gdead. \[runtime/goroutine/proc.go:\d+\]`)
	s.next(`allglen is now 1`)
	sp := s.next(`sp (0x\w+) (0x\w+)`)
	if before, _ := strconv.ParseUint(sp[0], 0, 64); "0x"+strconv.FormatUint(before-8, 16) != sp[1] {
		t.Errorf("gostartcallfn moved sp from %s to %s", sp[0], sp[1])
	}
	s.next(`pc \w+ runtime.goexit\+1 \w+ runtime.main `)
	s.next(`return slot, at sp \w+ runtime.goexit\+1`)
	s.next(`from _Gdead to _Grunnable`)
	s.next(`from _Grunnable to _Grunning`)
	s.next(`JMP \w+ ` + sp[1] + ` ` + g)
	s.next(`main.init runs`)
	s.next(`on goroutine 1.*? \[main.go:9\]`)

	s.next(`syscall clone\(`)
	g = s.next(`malg makes a g at (0x\w+)`)[0]
	s.next(`asked for by main.main.*?\[main.go:11\]`)
	s.next(`Goroutine 2 starts to run`)
	s.next(`main.work returns to .*? runtime.goexit\+1`)
	s.next(`from _Grunning to _Gdead`)
	s.next(`gfput leaves the g at ` + g)
	s.next(`gfget returns the g at ` + g + `, which was goroutine 2`)
	s.next(`exits with status 0`)
	s.next(`ready true`)
}

func TestExplainPage(t *testing.T) {
	t.Parallel()
	p := newTracedProject(t, "package main\n\nvar p *int\n\nfunc main() { *p = 1 }\n").with("A_SECRET=hunter2")
	const hostile = `</svg><script>alert('é')</script>&amp;`
	p.mote("explain", "-html", "the page.html", ".", "--", hostile, "\xff\x1b\n")
	page := p.read("the page.html")
	if found := regexp.MustCompile(`<script|hunter2|\x1b|src=|href="[^#]`).FindString(page); found != "" {
		t.Errorf("the page contains %q", found)
	}
	wantContains(t, html.UnescapeString(page), `<td>"`+hostile+`"</td>`, `<td>"\xff\x1b\n"</td>`, "exits with status 2",
		">From SP upward<", ">m0, the thread", ">Its stack, which grows downward<", `<path class="arrow" d="M`)

	p.refused("put the program's arguments after --", "explain", ".", "argument")
	p.refused("-html takes the name of a file", "explain", "-html", "main.go")
}
