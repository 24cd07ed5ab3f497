package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func fillOne(dir string) error { return os.WriteFile(filepath.Join(dir, "file"), nil, 0o666) }

func names(c Cache) []string {
	var names []string
	for _, entry := range newestFirst(filepath.Join(string(c), string(GOROOTs))) {
		names = append(names, entry.Name())
	}
	return names
}

func TestRacersShareOneEntry(t *testing.T) {
	const racers = 8
	c := Cache(t.TempDir())
	var filling, done sync.WaitGroup
	var winners atomic.Int32
	filling.Add(racers)
	for range racers {
		done.Go(func() {
			path, created, err := c.Ensure(GOROOTs, "e", func(dir string) error {
				filling.Done()
				filling.Wait()
				return fillOne(dir)
			})
			if _, missing := os.Stat(filepath.Join(path, "file")); err != nil || missing != nil {
				t.Error(err, missing)
			}
			if created {
				winners.Add(1)
			}
		})
	}
	done.Wait()
	if got := names(c); winners.Load() != 1 || !slices.Equal(got, []string{"e"}) {
		t.Errorf("%d winners left %q", winners.Load(), got)
	}
}

func TestFailedFillLeavesNothing(t *testing.T) {
	c, failure := Cache(t.TempDir()), errors.New("disk full")
	_, _, err := c.Ensure(GOROOTs, "e", func(dir string) error { return errors.Join(fillOne(dir), failure) })
	if !errors.Is(err, failure) || len(names(c)) > 0 {
		t.Errorf("got %v and %q", err, names(c))
	}
}

func TestEviction(t *testing.T) {
	plant := func(c Cache, name string, idle time.Duration) {
		path, when := filepath.Join(string(c), string(GOROOTs), name), time.Now().Add(-idle)
		if err := errors.Join(os.MkdirAll(path, 0o777), os.Chtimes(path, when, when)); err != nil {
			t.Fatal(err)
		}
	}
	survivors := func(c Cache) []string {
		if _, _, err := c.Ensure(GOROOTs, "new", fillOne); err != nil {
			t.Fatal(err)
		}
		return names(c)
	}

	c := Cache(t.TempDir())
	plant(c, scratchPrefix+"busy", time.Minute)
	plant(c, scratchPrefix+"abandoned", 2*gracePeriod)
	plant(c, "last-week", 7*24*time.Hour)
	plant(c, "ancient", 2*maxIdle)
	plant(c, "revived", 2*maxIdle)
	c.Ensure(GOROOTs, "revived", nil)
	if got, want := slices.Sorted(slices.Values(survivors(c))), []string{"last-week", "new", "revived", scratchPrefix + "busy"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}

	for idle, want := range map[time.Duration]int{time.Hour: 2*keptEntries + 1, 2 * gracePeriod: keptEntries} {
		c := Cache(t.TempDir())
		for i := range 2 * keptEntries {
			plant(c, fmt.Sprint(i), idle)
		}
		if got := survivors(c); len(got) != want {
			t.Errorf("of many entries idle for %v, %d survive, want %d", idle, len(got), want)
		}
	}
}

func TestCleanSparesOtherFiles(t *testing.T) {
	c, linked := Cache(t.TempDir()), t.TempDir()
	_, _, err := c.Ensure(GOROOTs, "e", func(dir string) error { return os.Symlink(linked, filepath.Join(dir, "link")) })
	if err := errors.Join(err, fillOne(string(c)), fillOne(linked), c.Clean(), c.Clean()); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{string(c), linked} {
		if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "file" {
			t.Errorf("%s holds %v, want only the file", dir, left)
		}
	}
}
