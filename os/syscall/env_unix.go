//go:build mote

package syscall

// The environment, for -lean. This file takes the place of its namesake in package syscall,
// whose initialiser links all the code of maps into every program.
//
// Here the environment is one list, copied at first use and searched from the front.
// Of several entries for one name the first counts, and Environ hides the others.

import (
	"internal/bytealg"
	"sync"
)

var environment struct {
	sync.Mutex
	entries []string // nil until first used
}

func runtime_envs() []string // in package runtime

func lockEnvironment() []string {
	environment.Lock()
	if environment.entries == nil {
		environment.entries = runtime_envs()
	}
	return environment.entries
}

// findEntry returns the index of the first entry for a name, or -1.
func findEntry(entries []string, name string) int {
	for i, entry := range entries {
		if len(entry) > len(name) && entry[:len(name)] == name && bytealg.IndexByteString(entry, '=') == len(name) {
			return i
		}
	}
	return -1
}

func Getenv(key string) (value string, found bool) {
	entries := lockEnvironment()
	defer environment.Unlock()
	if i := findEntry(entries, key); i >= 0 && key != "" {
		return entries[i][len(key)+1:], true
	}
	return "", false
}

func Setenv(key, value string) error {
	entry := key + "=" + value
	if key == "" || bytealg.IndexByteString(entry, '=') != len(key) || bytealg.IndexByteString(entry, 0) >= 0 {
		return EINVAL
	}
	entries := lockEnvironment()
	defer environment.Unlock()
	if i := findEntry(entries, key); i >= 0 {
		entries[i] = entry
	} else {
		environment.entries = append(entries, entry)
	}
	runtimeSetenv(key, value)
	return nil
}

func Unsetenv(key string) error {
	entries := lockEnvironment()
	defer environment.Unlock()
	for i := findEntry(entries, key); i >= 0; i = findEntry(entries, key) {
		entries = append(entries[:i], entries[i+1:]...)
	}
	environment.entries = entries
	runtimeUnsetenv(key)
	return nil
}

func Clearenv() {
	environment.entries = lockEnvironment()[:0]
	defer environment.Unlock()
	runtimeClearenv(nil)
}

func Environ() []string {
	entries := lockEnvironment()
	defer environment.Unlock()
	visible := make([]string, 0, len(entries))
	for _, entry := range entries {
		end := bytealg.IndexByteString(entry, '=')
		if entry != "" && (end < 0 || findEntry(visible, entry[:end]) < 0) {
			visible = append(visible, entry)
		}
	}
	return visible
}
