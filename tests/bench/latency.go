// Latency beside a large heap, which is what -lowpause is for.

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/mote/mote/tests/internal/harness"
)

const latencyPackage = "./tests/testdata/latency"

func latencyStudies() (all []workload) {
	for _, megabytes := range []int{50, 500, 2000} {
		size := fmt.Sprint(megabytes, "MB")
		all = append(all, latencyStudy(size, "CACHE_MB", megabytes)...)
	}
	return append(all, latencyStudy("goroutines", "PARKED", 200_000)...)
}

func latencyStudy(name, variable string, amount int) []workload {
	setting := fmt.Sprint(variable, "=", amount/divisor())
	ticker := func(t harness.Toolchain) (sample, error) {
		binary, err := t.Build(latencyPackage)
		if err != nil {
			return sample{}, err
		}
		cmd := exec.Command(binary)
		cmd.Env = append(t.Environ(), setting)
		return timeCommand(cmd)
	}
	server := func(t harness.Toolchain) (sample, error) {
		overlay, err := cacheOverlay()
		if err != nil {
			return sample{}, err
		}
		return cachedLoad(setting).run(t.With("-overlay=" + overlay))
	}
	return []workload{
		{name: "study/ticker/" + name, once: true, run: ticker},
		{name: "study/cached-server/" + name, once: true, run: server},
	}
}

// cacheOverlay returns the file that adds the cache to the example server.
var cacheOverlay = sync.OnceValues(func() (string, error) {
	dir, err := harness.TempDir()
	if err != nil {
		return "", err
	}
	added, source := filepath.Join(harness.Root(), serverPackage, "cache.go"), filepath.Join(harness.Root(), latencyPackage, "cache.go")
	text, err := json.Marshal(map[string]any{"Replace": map[string]string{added: source}})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o666)
})
