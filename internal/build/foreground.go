package build

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// runInForeground runs cmd as if the user had started it: it has our
// descriptors, gets the signals that would end us, and does not outlive us.
func runInForeground(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}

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
