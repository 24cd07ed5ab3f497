//go:build motelowpause

package heap

// Concurrent is set by -lowpause; see concurrent.go.
const Concurrent = true

// ifConcurrent is the length of arrays that only this mode has room for.
const ifConcurrent = 1
