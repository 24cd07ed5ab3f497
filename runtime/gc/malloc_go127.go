//go:build mote && go1.27

// Go 1.27 allocates an object of up to 80 bytes by calling a function named for its size class in the
// stock runtime. Where that fixes the number of words, the fast path has less to work out.

package runtime

import "unsafe"

// orMalloc is inlined, which it would not be if it named mallocgc.
func orMalloc(p, size uintptr, t *_type, malloc func(uintptr, *_type, bool) unsafe.Pointer) unsafe.Pointer {
	if p != 0 {
		return add(nil, p)
	}
	return malloc(size, t, true)
}

//go:nosplit
func mallocgcTinySC2(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(wordsFor(size), 0), size, nil, mallocgc)
}

//go:nosplit
func mallocgcSmallNoScanSC2(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(2, 0), size, nil, mallocgc)
}

//go:nosplit
func mallocgcSmallNoScanSC3(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(3, 0), size, nil, mallocgc)
}

//go:nosplit
func mallocgcSmallNoScanSC4(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(4, 0), size, nil, mallocgc)
}

//go:nosplit
func mallocgcSmallNoScanSC5(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(wordsFor(size), 0), size, nil, mallocgc)
}

//go:nosplit
func mallocgcSmallNoScanSC6(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(wordsFor(size), 0), size, nil, mallocgc)
}

func mallocgcSmallNoScanSC7(size uintptr, _ *_type, _ bool) unsafe.Pointer {
	return mallocgc(size, nil, true)
}

//go:nosplit
func mallocgcSmallScanNoHeaderSC1(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(1, *t.GCData), size, t, mallocgc)
}

//go:nosplit
func mallocgcSmallScanNoHeaderSC2(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(2, *t.GCData), size, t, mallocgc)
}

//go:nosplit
func mallocgcSmallScanNoHeaderSC3(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(3, *t.GCData), size, t, mallocgc)
}

//go:nosplit
func mallocgcSmallScanNoHeaderSC4(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(4, *t.GCData), size, t, mallocgc)
}

//go:nosplit
func mallocgcSmallScanNoHeaderSC5(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(size/ptrSize, *t.GCData), size, t, mallocgc)
}

//go:nosplit
func mallocgcSmallScanNoHeaderSC6(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return orMalloc(takeSmall(size/ptrSize, *t.GCData), size, t, mallocgc)
}

func mallocgcSmallScanNoHeaderSC7(size uintptr, t *_type, _ bool) unsafe.Pointer {
	return mallocgc(size, t, true)
}
