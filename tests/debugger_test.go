// Debuggers find the runtime's structures by name.

package tests

import (
	"regexp"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestDelveStopsInNewproc1(t *testing.T) {
	t.Parallel()
	delve, err := harness.Stock.BuildTool(harness.Delve)
	must(t, err)
	script := []struct{ command, want string }{
		{"break runtime.newproc1", `Breakpoint 1 set`},
		{"continue", `> .*runtime\.newproc1\(`},
		{"stepout", `> runtime\.`},
		{"print runtime.allgs[0].goid", `\b1\n`},
		{"print *runtime.allgs[0]", `(?s)stack: .*sched: .*atomicstatus: `},
		{"clear 1", `Breakpoint 1 cleared`},
		{"break main.main.func1", `Breakpoint 2 set`},
		{"break sync.(*WaitGroup).Go", `Breakpoint 3 set`},
		{"continue", `> .*WaitGroup\)\.Go\(`},
		{"frame 1 print numbers", `(?s)chan int .*recvq: `},
		{"clear 3", `Breakpoint 3 cleared`},
		{"continue", `> .*main\.main\.func1\(`},
		{"goroutines", `Goroutine 1 - User: \S*main\.go:\d+ main\.main`},
		{"goroutine 1 stack", `(?s)main\.main\n.*runtime\.main\n.*runtime\.goexit\n`},
	}
	var input strings.Builder
	for _, step := range script {
		input.WriteString(step.command + "\n")
	}
	cmd := command(t, delve, "exec", "--allow-non-terminal-interactive", build(t, debugBuild, "./examples/goroutines"))
	cmd.Env = append(cmd.Env, "HOME="+cmd.Dir, "GOMAXPROCS=1", "TERM=dumb")
	cmd.Stdin = strings.NewReader(input.String() + "exit\n")
	got := run(cmd)
	if strings.Contains(got.Stderr, "operation not permitted") {
		t.Skip("this machine forbids ptrace:", got.Stderr)
	}
	replies := strings.Split(got.Stdout, "(dlv) ")
	for i, step := range script {
		if i+1 >= len(replies) || !regexp.MustCompile(step.want).MatchString(replies[i+1]) {
			t.Fatalf("the reply to %q does not match %s: %v", step.command, step.want, got)
		}
	}
}
