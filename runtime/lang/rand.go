//go:build mote

// Random numbers. Each thread has two generators, seeded at first use.
//
// The strong one, ChaCha8, serves math/rand and hash seeds, whose next output must not be predictable from
// earlier ones. The cheap one, a counter put through one multiplication, serves choices that need only be
// fair. A program that uses only the cheap one links none of the rest.

package runtime

import (
	"internal/chacha8rand"
	"math/bits"
	_ "unsafe" // for go:linkname
)

// goldenRatio is 2^64 divided by the golden ratio: odd, and with no pattern in its bits.
const goldenRatio = 0x9e3779b97f4a7c15

// A randState is one thread's generators. The zero value is unseeded.
type randState struct {
	cheap  uint64
	strong *chacha8rand.State // in permanent memory
}

// randRoot is keyed by the kernel's random bytes, and nothing else uses those. It yields the hash keys and seeds each thread.
var randRoot struct {
	lock    mutex
	hashing bool // has its keys
	state   chacha8rand.State
}

// takeRandomKey runs at boot. It leaves other random bytes in the key's place, since whoever can read
// the auxiliary vector could otherwise work out every number, past and future.
//
//go:noinline
func takeRandomKey() {
	randRoot.state.Init64([4]uint64{startupRand[0], startupRand[1]})
	*startupRand = [2]uint64{rootRandom(), rootRandom()}
}

// rootRandom needs randRoot.lock.
func rootRandom() uint64 { return nextRandom(&randRoot.state) }

func nextRandom(s *chacha8rand.State) uint64 {
	for {
		if x, ok := s.Next(); ok {
			return x
		}
		s.Refill()
	}
}

// rand returns 64 strong random bits. Every map and every maphash.Seed takes its seed from here or from
// maps_rand, so hashing is set up by the first call.
//
//go:linkname rand
//go:nosplit
func rand() uint64 {
	if s := getg().m.rand.strong; s != nil {
		if x, ok := s.Next(); ok {
			return x
		}
	}
	return randSlow()
}

//go:noinline
func randSlow() uint64 {
	// The calls below have stack checks, at which the goroutine must not move to another thread.
	mp := acquirem()
	if mp.rand.strong == nil {
		mp.rand.seed()
	}
	x := nextRandom(mp.rand.strong)
	releasem(mp)
	return x
}

func (r *randState) seed() {
	strong := persistentNew[chacha8rand.State]()
	randRoot.lock.lock()
	if !randRoot.hashing {
		randRoot.hashing = true
		initCPU()
		initHash()
	}
	var key [4]uint64
	for i := range key {
		key[i] = rootRandom()
	}
	r.cheap = rootRandom()
	randRoot.state.Reseed() // forgets the key that these came from
	randRoot.lock.unlock()
	strong.Init64(key)
	r.strong = strong
}

// maps_rand gives maps their seeds and iteration orders. These can be cheap, as the hash has secret keys.
//
//go:linkname maps_rand internal/runtime/maps.rand
//go:nosplit
func maps_rand() uint64 {
	if getg().m.rand.strong == nil && hashesKeys {
		return firstMapSeed()
	}
	return cheaprand64()
}

// firstMapSeed sets up hashing. Package syscall makes a map in every program, but many never put a key in one.
//
//go:noinline
func firstMapSeed() uint64 { return randSlow() }

// foldedProduct mixes two words by combining the halves of their 128-bit product.
func foldedProduct(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

//go:linkname cheaprand64
//go:nosplit
func cheaprand64() uint64 {
	r := &getg().m.rand
	if r.cheap == 0 {
		// Its output gives its seed away, so that holds no secret: only the time, and where the kernel put the stack.
		r.cheap = foldedProduct(uint64(cputicks()), uint64(addressOf(argv))*goldenRatio)
	}
	r.cheap += goldenRatio
	return foldedProduct(r.cheap, r.cheap^0xe7037ed1a0b428db)
}

//go:linkname cheaprand
//go:nosplit
func cheaprand() uint32 { return uint32(cheaprand64()) }

// scaleRandom maps 32 random bits to a number below n, without a division.
func scaleRandom(random, n uint32) uint32 { return uint32(uint64(random) * uint64(n) >> 32) }

//go:linkname cheaprandn
//go:nosplit
func cheaprandn(n uint32) uint32 { return scaleRandom(cheaprand(), n) }

//go:linkname randn
func randn(n uint32) uint32 { return scaleRandom(uint32(rand()), n) }

// Many modules outside the standard library link to these older names.

//go:linkname fastrand
func fastrand() uint32 { return uint32(rand()) }

//go:linkname fastrandn
func fastrandn(n uint32) uint32 { return randn(n) }

//go:linkname fastrand64
func fastrand64() uint64 { return rand() }
