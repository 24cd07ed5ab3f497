package goroot

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mote/mote/internal/toolchain"
)

func TestLeanChangesFitThisRelease(t *testing.T) {
	stock, err := toolchain.Find()
	if err != nil {
		t.Fatal(err)
	}
	for i, change := range leanChanges(stock.GOROOT) {
		if change == nil || (Files{}).edited(stock.GOROOT, change) == nil {
			t.Errorf("change %d does not fit %s", i, stock.GOVERSION)
		}
	}
}

func TestChangeAppliesWholeOrNotAtAll(t *testing.T) {
	stock := t.TempDir()
	if err := os.WriteFile(filepath.Join(stock, "f"), []byte("one two two"), 0o666); err != nil {
		t.Fatal(err)
	}
	first := edit{file: "f", old: "one", new: "1"}
	for second, want := range map[edit]string{
		{file: "f", old: "two two", new: "2", tail: "!"}: "1 2!",
		{file: "f", old: "two"}:                          "",
		{file: "f", old: "three"}:                        "",
		{file: "missing", old: "one"}:                    "",
	} {
		if got := string(Files{}.edited(stock, []edit{first, second})["f"]); got != want {
			t.Errorf("with %+v: got %q, want %q", second, got, want)
		}
	}
}
