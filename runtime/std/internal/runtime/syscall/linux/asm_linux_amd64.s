//go:build mote

// This takes the place of the file that defines Syscall6. The runtime has its own, in asm/syscall_amd64.s.
