//go:build mote

// Arguments, environment and auxiliary vector.
//
// The kernel leaves all three on the first stack, each list closed by a zero:
//
//	argc | argv[0] ... 0 | envp[0] ... 0 | key value ... 0 | the strings themselves
//
// That memory lasts as long as the process, so the arguments' strings point straight into it.

package runtime

import (
	"unsafe"

	"github.com/mote/mote/runtime/system/linux"
)

var (
	argc int32
	argv **byte

	argslice []string
	auxv     []uintptr

	startupRand *[2]uint64 // random bytes from the kernel
	secureMode  bool       // setuid or the like: the environment is not to be trusted
	vdsoImage   uintptr
)

func args(count int32, vector **byte) {
	argc, argv = count, vector
	sysargs()
}

func argv_index(argv **byte, i int32) *byte {
	return *(**byte)(add(unsafe.Pointer(argv), uintptr(i)*ptrSize))
}

// envCount returns the number of environment variables. Variable i is argv_index(argv, argc+1+i).
func envCount() (n int32) {
	for argv_index(argv, argc+1+n) != nil {
		n++
	}
	return n
}

// sysargs reads the auxiliary vector.
func sysargs() {
	first := add(unsafe.Pointer(argv), uintptr(argc+1+envCount()+1)*ptrSize)
	words := 0
	for pair := (*[2]uintptr)(first); pair[0] != linux.AT_NULL; pair = (*[2]uintptr)(add(unsafe.Pointer(pair), 2*ptrSize)) {
		switch pair[0] {
		case linux.AT_RANDOM:
			startupRand = linux.At[[2]uint64](pair[1])
		case linux.AT_SECURE:
			secureMode = pair[1] != 0
		case linux.AT_SYSINFO_EHDR:
			vdsoImage = pair[1]
		}
		words += 2
	}
	auxv = sliceAt[uintptr](first, words)
}

func goargs() {
	list := sliceAt[string](persistentalloc(uintptr(argc)*unsafe.Sizeof("")), int(argc))
	for i := range list {
		list[i] = gostringnocopy(argv_index(argv, int32(i)))
	}
	argslice = list
}

func gostringnocopy(s *byte) (text string) {
	*(*stringStruct)(unsafe.Pointer(&text)) = stringStruct{unsafe.Pointer(s), findnull(s)}
	return text
}

// findnull returns the length of a C string.
func findnull(s *byte) (n int) {
	for *(*byte)(add(unsafe.Pointer(s), uintptr(n))) != 0 {
		n++
	}
	return n
}

// gogetenv returns a variable of the environment that the process started with.
func gogetenv(key string) string {
	for i := argc + 1; argv_index(argv, i) != nil; i++ {
		entry, same := unsafe.Pointer(argv_index(argv, i)), 0
		for same < len(key) && *(*byte)(add(entry, uintptr(same))) == key[same] {
			same++
		}
		if same == len(key) && *(*byte)(add(entry, uintptr(same))) == '=' {
			return gostringnocopy((*byte)(add(entry, uintptr(same+1))))
		}
	}
	return ""
}

// parseCount parses a decimal number without a sign.
func parseCount(s string) (n int64, ok bool) {
	for i := range len(s) {
		digit := int64(s[i]) - '0'
		if digit < 0 || digit > 9 || n > (never-digit)/10 {
			return 0, false
		}
		n = 10*n + digit
	}
	return n, s != ""
}

//go:linkname os_runtime_args os.runtime_args
func os_runtime_args() []string {
	return append(make([]string, 0, len(argslice)), argslice...)
}

// moveEnvironment copies its text off the kernel's stack, which programs overwrite to change what ps shows of them.
//
//go:noinline
func moveEnvironment() {
	entries := sliceAt[uintptr](add(unsafe.Pointer(argv), uintptr(argc+1)*ptrSize), int(envCount()))
	if len(entries) == 0 {
		return
	}
	first, last := entries[0], entries[0]
	for _, entry := range entries {
		first, last = min(first, entry), max(last, entry)
	}
	size := last + uintptr(findnull(linux.At[byte](last))) + 1 - first
	copied := persistentalloc(size)
	memmove(copied, add(nil, first), size)
	for i := range entries {
		entries[i] += uintptr(copied) - first
	}
}

//go:linkname syscall_runtime_envs syscall.runtime_envs
//go:noinline
func syscall_runtime_envs() []string {
	// A privileged program and its children see this, whatever its parent set. Package syscall drops repeats.
	const setting, noTracebacks = "GOTRACEBACK=", "GOTRACEBACK=none"
	count := envCount()
	envs := make([]string, count+1)
	for i := range count {
		if envs[i] = gostringnocopy(argv_index(argv, argc+1+i)); secureMode && hasPrefix(envs[i], setting) {
			envs[i] = noTracebacks
		}
	}
	if secureMode {
		envs[count] = noTracebacks
		count++
	}
	return envs[:count]
}

//go:linkname getAuxv
func getAuxv() []uintptr { return auxv }
