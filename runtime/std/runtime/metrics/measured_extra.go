//go:build mote

package metrics

import (
	"slices"
	_ "unsafe" // for go:linkname
)

//go:linkname runtime_hasMetric
func runtime_hasMetric(name string) bool

// Programs take it that whatever All lists can be read. This runs after the initialiser that completes
// the list, because its file's name sorts later.
func init() {
	allDesc = slices.DeleteFunc(allDesc, func(d Description) bool { return !runtime_hasMetric(d.Name) })
}
