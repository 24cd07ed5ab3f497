//go:build mote && go1.27

// Go 1.27 allocates an object of up to 80 bytes by calling a function named for its size class in the
// stock runtime. Where that fixes the number of words, the fast path has less to work out.

package runtime

import "unsafe"

func mallocgcTinySC2(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return allocSmall(wordsFor(size), 0)
}
func mallocgcSmallNoScanSC2(uintptr, *_type, bool) unsafe.Pointer { return allocSmall(2, 0) }
func mallocgcSmallNoScanSC3(uintptr, *_type, bool) unsafe.Pointer { return allocSmall(3, 0) }
func mallocgcSmallNoScanSC4(uintptr, *_type, bool) unsafe.Pointer { return allocSmall(4, 0) }
func mallocgcSmallNoScanSC5(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return allocSmall(wordsFor(size), 0)
}
func mallocgcSmallNoScanSC6(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return allocSmall(wordsFor(size), 0)
}
func mallocgcSmallNoScanSC7(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return mallocgc(size, nil, true)
}

func mallocgcSmallScanNoHeaderSC1(uintptr, *_type, bool) unsafe.Pointer { return allocSmall(1, 1) }
func mallocgcSmallScanNoHeaderSC2(_ uintptr, t *_type, _ bool) unsafe.Pointer {
	return allocSmall(2, *t.GCData)
}
func mallocgcSmallScanNoHeaderSC3(_ uintptr, t *_type, _ bool) unsafe.Pointer {
	return allocSmall(3, *t.GCData)
}
func mallocgcSmallScanNoHeaderSC4(_ uintptr, t *_type, _ bool) unsafe.Pointer {
	return allocSmall(4, *t.GCData)
}
func mallocgcSmallScanNoHeaderSC5(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return allocSmall(size/ptrSize, *t.GCData)
}
func mallocgcSmallScanNoHeaderSC6(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return allocSmall(size/ptrSize, *t.GCData)
}
func mallocgcSmallScanNoHeaderSC7(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return mallocgc(size, t, true)
}

func wordsFor(size uintptr) uintptr { return (size + ptrSize - 1) / ptrSize }
