//go:build mote && go1.27

// Profile labels in a traceback of Go 1.27: [running] {key: "a value"}:

package runtime

const (
	labelsByDefault = true
	labelsOpening   = "] {"
	labelsClosing   = "}:\n"
)

// printLabelText quotes all but words and paths.
func printLabelText(text string) {
	for _, c := range bytes(text) {
		const lowerCase = 'a' - 'A'
		if isLetter := c|lowerCase-'a' < 26; !isLetter && c-'0' > 9 && c != '.' && c != '/' && c != '_' {
			printquoted(text)
			return
		}
	}
	printstring(text)
}
