package build

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// runInForeground runs cmd as if the user had started it: it has our
// descriptors, gets the signals that would end us, and does not outlive us.
func runInForeground(cmd *exec.Cmd) error {
	return runWith(cmd, os.Stdout, os.Stderr)
}

// runWatchingOutput is runInForeground for the go command, which takes no notice
// when it cannot write. So what it prints to a file or a device passes through us.
func runWatchingOutput(cmd *exec.Cmd) error {
	info, err := os.Stdout.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 || term.IsTerminal(int(os.Stdout.Fd())) {
		return runInForeground(cmd)
	}
	stdout, stderr := new(watchedStdout), io.Writer(os.Stderr)
	if other, err := os.Stderr.Stat(); err == nil && os.SameFile(info, other) {
		stderr = stdout // one pipe keeps the order
	}
	err = runWith(cmd, stdout, stderr)
	return cmp.Or(stdout.err, err)
}

// A watchedStdout notes its first failure and then discards, so that the writer ends in good order.
type watchedStdout struct{ err error }

func (w *watchedStdout) Write(data []byte) (int, error) {
	if w.err == nil {
		_, w.err = os.Stdout.Write(data)
	}
	return len(data), nil
}

func runWith(cmd *exec.Cmd, stdout, stderr io.Writer) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout, stderr
	cmd.SysProcAttr = endsWithUs

	signals := make(chan os.Signal, 4)
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM} {
		if !signal.Ignored(sig) { // as under nohup; children must inherit that
			signal.Notify(signals, sig)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)

	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		for sig := range signals {
			cmd.Process.Signal(sig)
		}
	}()
	return cmd.Wait()
}
