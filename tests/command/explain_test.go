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

func (p *project) explain(args ...string) *story {
	return &story{p.t, regexp.MustCompile(`\s+`).ReplaceAllString(p.mote(append([]string{"explain"}, args...)...), " ")}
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

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 0, 64)
	return n
}

func TestExplainAgreesWithItself(t *testing.T) {
	t.Parallel()
	p := newTracedProject(t, reusesG).with("GOMAXPROCS=1")
	s := p.explain(".", "--", "two words")
	argument := s.next(`argv\[1\] (0x\w+)`)[0]
	argv := s.next(`(0x\w+) argv\[0\]`)[0]
	s.next(`arch_prctl\(ARCH_SET_FS, 0x\w+\) = 0`)
	s.next(`rt0/rt0_linux_amd64.s:\d+ LEAQ 0x8\(SP\), SI 2 ` + argv)
	s.next(`argslice\[1\] ` + argument + ` 9 "two words"`)

	s.next(`gfget finds no free g`)
	g := s.next(`malg makes a g at (0x\w+), and takes a stack of 2048 bytes`)[0]
	s.next(`from _Gidle to _Gdead. \[runtime/goroutine/proc.go:\d+\]`)
	s.next(`allglen is now 1`)
	sp := s.next(`sp (0x\w+) (0x\w+)`)
	if number(sp[0])-8 != number(sp[1]) {
		t.Errorf("gostartcallfn moved sp from %s to %s", sp[0], sp[1])
	}
	s.next(`pc \w+ runtime.goexit\+1 \w+ runtime.main `)
	s.next(`return slot, at sp \w+ runtime.goexit\+1`)
	s.next(`from _Gdead to _Grunnable`)
	s.next(`from _Grunnable to _Grunning`)
	s.next(`JMP \w+ ` + sp[1] + ` ` + g)
	s.next(`main.init runs`)
	s.next(`on goroutine 1.*? \[main.go:9\]`)

	s.next(`syscall clone\(CLONE_VM\|CLONE_FS\|`)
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

// The argument selects a scene. The program prints what it knows by itself, to compare with the story.
const scenes = `package main

import (
	"bytes"
	"os"
	"runtime"
	"time"
	"unsafe"
)

var kept, lost *[100]int

func main() {
	if os.Args[1] == "stack" {
		var total int
		before := uintptr(unsafe.Pointer(&total))
		println("before", &total)
		for depth := 1; before == uintptr(unsafe.Pointer(&total)); depth++ {
			descend(depth, &total)
		}
		println("after", &total)
	}
	c := make(chan int, 1)
	switch os.Args[1] {
	case "receive":
		go whenParked(func() { c <- 42 })
		println("got", <-c)
	case "send":
		c <- 6
		go whenParked(func() { <-c })
		c <- 7
	case "close":
		go whenParked(func() { close(c) })
		<-c
	case "timer":
		t := time.NewTimer(time.Hour)
		go whenParked(func() { t.Reset(time.Millisecond) })
		<-t.C
	case "collection":
		for range 1000 {
			lost = new([100]int)
		}
		kept, lost = new([100]int), nil
		local := make([]byte, len(os.Args)<<16)
		runtime.GC()
		println("kept", kept, "local", &local[0])
	case "recovery":
		outer()
	case "crash":
		defer last()
		panic(1.5)
	}
}

// whenParked calls fn once the main goroutine waits for a channel.
func whenParked(fn func()) {
	for text := make([]byte, 4096); !bytes.Contains(text, []byte("goroutine 1 [chan")); runtime.Gosched() {
		runtime.Stack(text, true)
	}
	fn()
}

func descend(depth int, total *int) {
	if depth > 0 {
		descend(depth-1, total)
		*total++
	}
}

func outer() {
	defer rescue()
	inner()
}

func inner() {
	defer last()
	defer ownPanic()
	kept[0]++
}

func ownPanic() {
	defer rescue()
	descend(10_000, new(int)) // moves the stack under the first panic
	panic("nested")
}

func rescue() { recover() }
func last()   {}
`

func TestExplainScenes(t *testing.T) {
	t.Parallel()
	p := newTracedProject(t, scenes).with("GOMAXPROCS=1")
	const executable = "the café"
	p.mote("build", "-debug", "-o", executable, ".")
	scene := func(name string) *story { return p.explain(executable, "--", name) }

	s := scene("stack")
	s.next(`enters main.descend with \d+ of its stack's \d+ bytes`)
	distance := s.next(`a distance of ([-+]\d+) bytes`)[0]
	before := s.next(`Old stack.*? main.main .*?(0x\w+) variable .*? main.descend .*?pointer (0x\w+)`)
	after := s.next(`New stack.*? main.main .*?(0x\w+) variable .*? main.descend .*?pointer (0x\w+)`)
	if before[0] != before[1] || after[0] != after[1] || number(after[0])-number(before[0]) != number(distance) {
		t.Errorf("a variable and a pointer to it moved by %s, from %s to %s", distance, before, after)
	}
	s.next(`before ` + before[0] + ` after ` + after[0])

	s = scene("receive")
	s.next(`Goroutine 1, in main.main, wants to receive. The channel's buffer is empty`)
	variable := s.next(`"chan receive".*? elem (0x\w+)`)[0]
	s.next(`Goroutine 2, in main.main.func1, sends, .*? variable at ` + variable + `, which now holds 42`)
	s.next(`from _Gwaiting to _Grunnable`)
	scene("send").next(`buffer is full, with 1 element\..*? receives, and finds goroutine 1 in sendq. It has copied the value, 7,`)
	scene("close").next(`Goroutine 2, .*? closes the channel, and wakes goroutine 1`)
	scene("timer").next(`A timer, on thread \d+, sends, and finds goroutine 1 in recvq`)

	s = scene("collection")
	s.next(`mmap\(.*? PROT_READ\|PROT_WRITE, MAP_PRIVATE\|MAP_ANONYMOUS`)
	s.next(`has called runtime.GC`)
	marked := s.next(`has marked \d+ objects, of (\d+) bytes`)[0]
	roots := s.next(`main.kept (0x\w+) .*? main.main, in g 1 (0x\w+)`)
	s.next(`all garbage: slots \d+ of \d+ bytes, 0 marked`)
	s.next(`In all, ` + marked + ` bytes are live`)
	s.next(`kept ` + roots[0] + ` local ` + roots[1])

	s = scene("recovery")
	s.next(`in main.inner, faults`)
	s.next(`main.inner has deferred main.ownPanic`)
	s.next(`main.inner has deferred main.last`)
	s.next(`main.outer has deferred main.rescue`)
	s.next(`That call uses recover`)
	s.next(`main.outer resumes \w+ main.inner dropped`)
	s.next(`1 main.ownPanic 2 main.last 3 main.rescue`)

	scene("crash").next(`value of type float64.*? has deferred main.last.*? none has recovered.*? exits with status 2`)
}

func TestExplainLowPause(t *testing.T) {
	t.Parallel()
	s := newTracedProject(t, scenes).explain("-lowpause", ".", "--", "collection")
	s.next(`== A collection == .*?has called runtime.GC.*? turns the write barrier on`)
	s.next(`endMarking turns the barrier off`)
	s.next(`[1-9]\d* bytes are live. The next collection is due`)
}

func TestExplainTellsFilesFromPackages(t *testing.T) {
	t.Parallel()
	p := newTracedProject(t, "package main\n\nfunc main() {}\n")
	p.write(files{"go.mod": "module prog\n\ngo 1.26\n", "notes.txt": "text"})
	p.mote("build", ".")
	p.explain("prog").next(`exits with status 0`) // the package, though a file has its name
	p.refused("./prog has no symbols; repeat its build with -debug", "explain", "./prog")
	p.refused("-lean is for building a package", "explain", "-lean", "./prog")
	p.refused("notes.txt: not an ELF file", "explain", "notes.txt")
	p.run("go", "build", "-o", "stock", ".")
	p.refused("not built by mote", "explain", "stock")
}
