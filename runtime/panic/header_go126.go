//go:build mote && !go1.27

// Profile labels in a traceback of Go 1.26: [running labels:{"key": "value"}]:

package runtime

const (
	labelsByDefault = false
	labelsOpening   = " labels:{"
	labelsClosing   = "}]:\n"
)

func printLabelText(text string) { printquoted(text) }
