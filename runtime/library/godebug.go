//go:build mote

// GODEBUG settings: lists of name=value, separated by commas.
//
// The environment's list overrides the one that the go command derives from go.mod and //go:debug lines.
// The lists are short and rarely read, so nothing is parsed ahead of time.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// godebugDefault is set by the linker.
var godebugDefault string

// changedGodebug is the *string that the program last put in its own environment, or nil.
var changedGodebug unsafe.Pointer

// godebugChanged is called when the program sets GODEBUG, or with "" when it unsets it.
func godebugChanged(value string) {
	list := new(string)
	*list = value
	storePointer(&changedGodebug, unsafe.Pointer(list))
}

// godebugVersion returns a value that changes whenever a setting may have.
//
//go:linkname godebugVersion internal/godebug.version
func godebugVersion() unsafe.Pointer { return atomic.Loadp(unsafe.Pointer(&changedGodebug)) }

// startupGodebug returns the list that the process was started with.
func startupGodebug() string { return gogetenv("GODEBUG") }

// godebug returns the value of a setting, or "".
func godebug(name string) string {
	environment := startupGodebug()
	// FIPS mode is the one setting that cannot change while the program runs.
	if changed := (*string)(godebugVersion()); changed != nil && name != "fips140" {
		environment = *changed
	}
	return lastSetting(environment, name, lastSetting(godebugDefault, name, ""))
}

//go:linkname godebug_lookup internal/godebug.lookup
func godebug_lookup(name string) string { return godebug(name) }

// lastSetting returns the last value that the list gives to name, or else the fallback.
func lastSetting(list, name, fallback string) string {
	for list != "" {
		var key, value string
		if key, value, list = nextSetting(list); key == name {
			// What follows a # is a pattern of call stacks for the bisect tool. The value applies to all.
			fallback, _, _ = cut(value, '#')
		}
	}
	return fallback
}

// nextSetting takes the first item off a list. One without an equals sign has an empty key.
func nextSetting(list string) (key, value, rest string) {
	item, rest, _ := cut(list, ',')
	key, value, ok := cut(item, '=')
	if !ok {
		key = ""
	}
	return key, value, rest
}

// A godebugCounter counts the times that a setting made the program depart from the default behaviour.
// Counters are in permanent memory, and their names are constants.
type godebugCounter struct {
	name   string
	events uint64
	next   *godebugCounter
}

// godebugCounters is the first *godebugCounter. The list only grows, at its front.
var godebugCounters unsafe.Pointer

func (c *godebugCounter) find(name string) *godebugCounter {
	for c != nil && c.name != name {
		c = c.next
	}
	return c
}

// godebugCount counts one event.
//
//go:noinline
func godebugCount(name string) {
	for {
		first := atomic.Loadp(unsafe.Pointer(&godebugCounters))
		if c := (*godebugCounter)(first).find(name); c != nil {
			atomic.Xadd64(&c.events, 1)
			return
		}
		c := persistentNew[godebugCounter]()
		c.name, c.next = name, (*godebugCounter)(first)
		casPointer(&godebugCounters, first, unsafe.Pointer(c))
	}
}

//go:linkname godebug_count internal/godebug.count
func godebug_count(name string) {
	if readsGodebugCounts {
		godebugCount(name)
	}
}

// godebugEvents returns the metric /godebug/non-default-behavior/NAME:events.
//
//go:noinline
func godebugEvents(name string) uint64 {
	if c := (*godebugCounter)(atomic.Loadp(unsafe.Pointer(&godebugCounters))).find(name); c != nil {
		return atomic.Load64(&c.events)
	}
	return 0
}
