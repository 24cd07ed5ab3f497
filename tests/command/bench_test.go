package command

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestBench(t *testing.T) {
	p := newProject(t, files{
		"picky":  "#!/bin/sh\ntest \"$1\" = 'one argument'\n",
		"broken": "#!/bin/sh\necho no luck >&2\nexit 3\n",
		"slow":   "#!/bin/sh\nexec sleep 60\n",
	})

	p.subtest("json", func(t *testing.T, p *project) {
		result := p.try("bench", "-runs", "7", ".", "./picky", "./broken", "-json", "--", "one argument")
		wantEqual(t, result.Status, "exit status 1")
		wantContains(t, result.Stderr, `./broken failed and was not timed: exit status 3: "no luck"`)
		var report struct {
			Programs []struct {
				Name, Kind string
				Metrics    map[string]struct {
					Samples int
					ToStock float64 `json:"to_stock"`
				}
			}
		}
		check(t, json.Unmarshal([]byte(result.Stdout), &report))
		var got []string
		for _, program := range report.Programs {
			got = append(got, fmt.Sprint(program.Name, " ", program.Kind, " ", program.Metrics["wall_ns"].Samples))
		}
		wantEqual(t, strings.Join(got, ", "), "floor floor 7, app mote 7, app stock 7, ./picky given 7, ./broken given 0")
		if ratio := report.Programs[1].Metrics["file_bytes"].ToStock; ratio <= 0 || ratio > 0.4 {
			t.Errorf("mote's file is %v of stock's", ratio)
		}
	})

	p.subtest("table", func(t *testing.T, p *project) {
		wantContains(t, p.mote("bench", "-runs=2", "main.go"), "Wall time", "Page faults", "main (mote)", "main (stock)", "█")
	})

	p.subtest("programs that cannot be timed", func(t *testing.T, p *project) {
		result := p.try("bench", "-timeout=50ms", "./slow", "go.mod")
		wantEqual(t, result.Stdout, "")
		wantContains(t, result.Stderr, "./slow failed and was not timed: still running", "go.mod failed")
	})
}
