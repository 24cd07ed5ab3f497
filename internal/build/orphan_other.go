//go:build !linux

package build

import "syscall"

// endsWithUs is nil, since only Linux can end a child when its parent is killed.
var endsWithUs *syscall.SysProcAttr
