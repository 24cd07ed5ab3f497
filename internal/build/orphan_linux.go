package build

import "syscall"

// endsWithUs has the kernel end a child if we are killed.
var endsWithUs = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
