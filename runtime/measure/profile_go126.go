//go:build mote && !go1.27

package runtime

import "internal/profilerecord"

func setObjectSize(r *profilerecord.MemProfileRecord, size int64) {
	r.AllocBytes, r.FreeBytes = r.AllocObjects*size, r.FreeObjects*size
}
