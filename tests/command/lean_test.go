package command

import (
	"strings"
	"testing"
)

const needsMore = `package main

import system "os"

func main() {
	system.Chown("f", 0, 0)
	system.Stdin.SyscallConn()
}
`

func TestLeanNamesWhatIsMissing(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{
		"main.go":      needsMore,
		"old/main.go":  "package main\n\nimport _ \"io/ioutil\"\n\nfunc main() {}\n",
		"typo/main.go": "package main\n\nimport \"os\"\n\nfunc main() { os.Exti(1) }\n",
	})
	p.refused("package example.com/app needs what the lean os lacks: os.Chown, os.File.SyscallConn; drop -lean", "build", "-lean")
	p.refused("package io/ioutil (example.com/app/old -> io/ioutil) needs what the lean os lacks: os.CreateTemp,", "run", "-lean", "./old")
	p.refused("package testing needs more than the lean os has; drop -lean", "test", "-lean")

	typo := p.try("run", "-lean", "./typo").Stderr
	wantContains(t, typo, "undefined: os.Exti")
	if strings.Contains(typo, "-lean") {
		t.Errorf("-lean is blamed for a name that stock Go lacks too:\n%s", typo)
	}
}
