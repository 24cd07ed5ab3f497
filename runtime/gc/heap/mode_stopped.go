//go:build !motelowpause

package heap

// See mode_concurrent.go.
const (
	Concurrent   = false
	ifConcurrent = 0
)
