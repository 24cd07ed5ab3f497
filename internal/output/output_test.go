package output

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestProgramName(t *testing.T) {
	for path, want := range map[string]string{"a": "a", "x.org/a/v2": "a", "x.org/a/v10.test": "a.test", "x.org/a/v1": "v1", "v2": "v2", "a/v2x": "v2x"} {
		if got := ProgramName(path); got != want {
			t.Errorf("%s is named %s, want %s", path, got, want)
		}
	}
}

func TestSettle(t *testing.T) {
	replace := func(file string) error { return errors.Join(os.Remove(file), os.WriteFile(file, []byte("new"), 0o666)) }
	for name, c := range map[string]struct {
		copying func(file string) error
		killed  bool
		want    string
	}{
		"replaced":      {replace, false, "new"},
		"removed":       {os.Remove, false, "old"},
		"killed during": {replace, true, "old"},
		"killed before": {func(string) error { return nil }, true, "old"},
	} {
		place, err := At(t.TempDir(), "")
		file := filepath.Join(place.Dir, "app")
		if err := errors.Join(err, os.WriteFile(file, []byte("old"), 0o666), place.Protect("x.org/app"), c.copying(file), place.Settle(c.killed)); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(file)
		if left, _ := os.ReadDir(place.Dir); string(got) != c.want || len(left) != 1 {
			t.Errorf("%s: the file holds %q, want %q; the directory has %v", name, got, c.want, left)
		}
	}
}
