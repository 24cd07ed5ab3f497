package main

// A derived GOROOT is made of symbolic links, and the hooks replace their process. Windows offers neither to every user.

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, "mote: Windows is not supported as a host; install Go and mote's Linux build inside WSL (wsl --install), and run mote there")
	os.Exit(1)
}
