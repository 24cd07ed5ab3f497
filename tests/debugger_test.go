// Debuggers find the runtime's structures by name.

package tests

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestDelveStopsInNewproc1(t *testing.T) {
	t.Parallel()
	needPtrace(t)
	delve, err := harness.Stock.BuildTool(harness.Delve)
	must(t, err)
	script := []struct{ command, want string }{
		{"break entry runtime.rt0_go", `Breakpoint entry set`},
		{"continue", `> .*runtime\.rt0_go\(`},
		{"si", `=>\s+rt0_linux_amd64\.s:\d+`},
		{"regs", `Rdi = 0x0+1\n`}, // argc
		{"break birth runtime.newproc1", `Breakpoint birth set`},
		{"continue", `> .*runtime\.newproc1\(`},
		{"next", `> runtime\.newproc1\(`},
		{"stack", `(?s)runtime\.newproc1\n.*runtime\.rt0_go\n`},
		{"stepout", `> runtime\.`},
		{"print runtime.allgs[0].goid", `\b1\n`},
		{"print *runtime.allgs[0]", `(?s)stack: .*sched: .*atomicstatus: `},
		{"print runtime.allgs[0].sched", `(?s)sp: [1-9]\d*,.*pc: [1-9]\d*,`},
		{"print runtime.allgs[0].sched.pc == runtime.allgs[0].startpc", `true\n`},
		{"clear birth", `Breakpoint birth cleared`},
		{"break worker main.main.func1", `Breakpoint worker set`},
		{"break start sync.(*WaitGroup).Go", `Breakpoint start set`},
		{"continue", `> .*WaitGroup\)\.Go\(`},
		{"frame 1 print numbers", `(?s)chan int .*recvq: `},
		{"clear start", `Breakpoint start cleared`},
		{"continue", `> .*main\.main\.func1\(`},
		{"goroutines", `Goroutine 1 - User: \S*main\.go:\d+ main\.main`},
		{"goroutine 1 stack", `(?s)main\.main\n.*runtime\.main\n.*runtime\.goexit\n`},
	}
	expectReplies(t, script, runDelve(t, delve, build(t, debugBuild, "./examples/goroutines"), script), "(dlv) ")
}

func TestGDBStopsInNewproc1(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("gdb"); err != nil {
		t.Skip(err)
	}
	needPtrace(t)
	const newG = "'runtime.allgs'.array[0]"
	script := []struct{ command, want string }{
		{"break runtime.rt0_go", `Breakpoint 1 at .*rt0_linux_amd64\.s`},
		{"run", `Breakpoint 1, runtime\.rt0_go `},
		{"print $rdi", `= 1\n`}, // argc
		{"tbreak runtime.newproc1", `breakpoint 2 at .*proc\.go`},
		{"continue", `breakpoint 2, runtime\.newproc1 `},
		{"bt", `(?s)#0 +runtime\.newproc1 .* in runtime\.rt0_go `},
		{"finish", `runtime\.`},
		{"print/a " + newG + ".sched", `sp = 0x\w+.*, pc = 0x\w+ <runtime\.main>`},
		{"x/a " + newG + ".sched.sp", `<runtime\.goexit(\.abi0)?\+1>`},
		{"break main.main.func1", `Breakpoint 3 at .*main\.go`},
		{"continue", `Breakpoint 3.*, main\.main\.func1 `},
		{"bt", `(?s)#0 +main\.main\.func1 .*WaitGroup.* in runtime\.goexit `},
	}
	const prompt = "(gdb) "
	args := []string{"-nx", "-batch"}
	for _, step := range script {
		args = append(args, "-ex", `printf "`+prompt+`"`, "-ex", step.command)
	}
	got := run(command(t, "gdb", append(args, build(t, debugBuild, "./examples/goroutines"))...))
	expectReplies(t, script, got, prompt)
}

// expectReplies checks what a debugger printed after each of its prompts.
func expectReplies(t *testing.T, script []struct{ command, want string }, got harness.Result, prompt string) {
	t.Helper()
	replies := strings.Split(got.Stdout, prompt)
	for i, step := range script {
		if i+1 >= len(replies) || !regexp.MustCompile(step.want).MatchString(replies[i+1]) {
			t.Fatalf("the reply to %q does not match %s: %v", step.command, step.want, got)
		}
	}
}

func needPtrace(t *testing.T) {
	t.Helper()
	if err := harness.CanTrace(); err != nil {
		t.Skip(err)
	}
}

// The linker describes the types, in the shapes by which debuggers know Go's own.
func TestDelvePrintsValues(t *testing.T) {
	t.Parallel()
	needPtrace(t)
	delve, err := harness.Stock.BuildTool(harness.Delve)
	must(t, err)
	script := []struct{ command, want string }{
		{"break values/main.go:19", `Breakpoint 1 set`},
		{"continue", `> .*main\.show\[`},
		{"print generic", `(?s)main\.named \{.*point: main\.point \{X: 3, Y: 4\}.*Label: "label"`},
		{"print text", `"text"`},
		{"print numbers", `len: 2, cap: 2, \[5,6\]`},
		{"print table[7]", `"seven"`},
		{"print len(table)", `20`},
		{"print queue", `(?s)chan main\.point \{.*qcount: 1,.*buf: \*\[3\]main\.point.*waitq<main\.point>`},
		{"print value", `\(\*main\.point\) \*\{X: 7, Y: 8\}`},
		{"print err", `\(\*errors\.errorString\) \*\{s: "failed"\}`},
		{"print f", `main\.main\.func1`},
		{"print main.global", `"origin": \{X: 0, Y: 0\}`},
		{"print main.answer", `42`},
	}
	for _, release := range []string{harness.Go126, harness.Go127} {
		program := build(t, harness.Toolchain{Release: release}.With("-debug", "-gcflags=-N -l"), "./tests/testdata/values")
		expectReplies(t, script, runDelve(t, delve, program, script), "(dlv) ")
	}
}

func runDelve(t *testing.T, delve, program string, script []struct{ command, want string }) harness.Result {
	var input strings.Builder
	for _, step := range script {
		input.WriteString(step.command + "\n")
	}
	cmd := command(t, delve, "exec", "--allow-non-terminal-interactive", program)
	cmd.Env = append(cmd.Env, "HOME="+cmd.Dir, "GOMAXPROCS=1", "TERM=dumb")
	cmd.Stdin = strings.NewReader(input.String() + "exit\n")
	return run(cmd)
}
