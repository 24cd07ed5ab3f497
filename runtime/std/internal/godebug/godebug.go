//go:build mote

// Package godebug gives the standard library its GODEBUG settings.
//
// It stands in for Go's package of the same name, which is linked into nearly every program and brings a
// concurrent map, the bisect machinery and work at start-up. Here the runtime finds each value on demand,
// and a Setting remembers it until the program changes GODEBUG.
package godebug

import (
	"sync/atomic"
	"unsafe"
)

// A Setting is one name in GODEBUG.
type Setting struct {
	name   string
	cached unsafe.Pointer // *reading
}

// A reading is a setting's value under one version of GODEBUG.
type reading struct {
	version unsafe.Pointer
	value   string
}

// New returns the setting with the given name. A leading # marks it as undocumented.
func New(name string) *Setting { return &Setting{name: name} }

// Undocumented reports whether the name was given with a leading #.
func (s *Setting) Undocumented() bool { return s.name != "" && s.name[0] == '#' }

// Name returns the name as it is written in GODEBUG.
func (s *Setting) Name() string {
	if s.Undocumented() {
		return s.name[1:]
	}
	return s.name
}

// Value returns the current value, or "" if none is set.
func (s *Setting) Value() string {
	// The version is read first: if GODEBUG changes during the lookup, the next call looks again.
	current := version()
	r := (*reading)(atomic.LoadPointer(&s.cached))
	if r == nil || r.version != current {
		r = &reading{current, lookup(s.Name())}
		atomic.StorePointer(&s.cached, unsafe.Pointer(r))
	}
	return r.value
}

// String returns the setting as name=value.
func (s *Setting) String() string { return s.Name() + "=" + s.Value() }

// IncNonDefault records that the setting has just made the program depart from the default behaviour.
func (s *Setting) IncNonDefault() { count(s.Name()) }

// The runtime defines these.

//go:linkname version
func version() unsafe.Pointer

//go:linkname lookup
func lookup(name string) string

//go:linkname count
func count(name string)
