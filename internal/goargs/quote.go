package goargs

// The go command's syntax for a list of words inside one value, as in GOFLAGS
// and -toolexec: a word that starts with a quote runs to the next such quote.
// There are no escapes.

import (
	"fmt"
	"strings"
)

const blanks = " \t\r\n"

// Split returns the words of a list.
func Split(list string) ([]string, error) {
	var words []string
	for {
		list = strings.TrimLeft(list, blanks)
		if list == "" {
			return words, nil
		}
		var word string
		if quote := list[:1]; quote == `"` || quote == `'` {
			var closed bool
			if word, list, closed = strings.Cut(list[1:], quote); !closed {
				return nil, fmt.Errorf("no closing %s", quote)
			}
		} else {
			end := strings.IndexAny(list+" ", blanks)
			word, list = list[:end], list[end:]
		}
		words = append(words, word)
	}
}

// Join is the inverse of Split.
func Join(words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case word != "" && !strings.ContainsAny(word, blanks) && !strings.ContainsAny(word[:1], `"'`):
			quoted[i] = word
		case !strings.Contains(word, `'`):
			quoted[i] = `'` + word + `'`
		case !strings.Contains(word, `"`):
			quoted[i] = `"` + word + `"`
		default:
			return "", fmt.Errorf("the go command cannot be given %s, which has both kinds of quote", word)
		}
	}
	return strings.Join(quoted, " "), nil
}
