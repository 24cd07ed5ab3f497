//go:build mote && go1.27

// Small matters in which Go 1.27 differs from the release before.

package runtime

import (
	"internal/cpu"
	"internal/godebugs"

	"github.com/mote/mote/runtime/lang/digits"
)

const panicNilMessage = "runtime error: panic called with nil argument"

// setNewerCPUFlags sets the flag that Go 1.26 lacks.
func setNewerCPUFlags(leaf7ECX uint32) { cpu.X86.HasVPCLMULQDQ = leaf7ECX>>10&1 != 0 }

// checkRemovedGodebug ends a program whose environment asks for behaviour that Go no longer has.
func checkRemovedGodebug() {
	list := startupGodebug()
	if list == "" {
		return
	}
	for _, removed := range godebugs.Removed {
		if value := lastSetting(list, removed.Name, ""); removed.Old(value) {
			var release digits.Buffer
			release.Int(int64(removed.Removed))
			fatal(joinText(`removed GODEBUG "`, removed.Name, `" set to old value "`, value,
				`" in environment (https://go.dev/doc/godebug#go-1`, bufferText(&release), ")"))
		}
	}
}
