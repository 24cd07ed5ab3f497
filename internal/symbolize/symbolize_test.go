package symbolize

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/internal/pack"
)

// twin packs a program on the stock runtime, which does for all but running it.
func twin(t testing.TB) (path string, opened *Twin) {
	opts := pack.Options{Debug: true, Strip: true}
	path = filepath.Join(t.TempDir(), "twin")
	cmd := exec.Command("go", "build", "-trimpath", "-o", path, "-ldflags", strings.Join(pack.LinkFlags(opts), " "), "../pack/testdata/marked")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if err := pack.File(path, opts); err != nil {
		t.Fatal(err)
	}
	opened, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, opened
}

func TestTruncatedTwinIsRefused(t *testing.T) {
	path, _ := twin(t)
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	for size := info.Size() - 1; size > 0; size = size * 3 / 4 {
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil {
			t.Errorf("opened the first %d bytes of %d", size, info.Size())
		}
	}
}

// FuzzText surrounds a frame with any text, and gives it any address.
func FuzzText(f *testing.F) {
	_, opened := twin(f)
	for i, around := range []string{"", "app | ", "?(...)\n", "\t?:0 pc=0x", "created by ? in goroutine 1\r\n", "\xff\x00", "mote build id 0x"} {
		f.Add(around, opened.binary.Funcs[10*i].Entry+uint64(i))
		f.Add(around, uint64(1)<<(9*i))
	}
	f.Fuzz(func(t *testing.T, around string, pc uint64) {
		placeholder := fmt.Sprintf("?(...)\n\t?:0 pc=%#x\n", pc)
		text, err := opened.Text(fmt.Sprintf("%[1]s\n%[2]s%[1]s\nmote build id %#[3]x\n", around, placeholder, opened.id))
		if err == nil && (opened.binary.FuncAt(pc) == nil || strings.Contains(text, placeholder)) {
			t.Errorf("pc=%#x gave %q", pc, text)
		}
	})
}
