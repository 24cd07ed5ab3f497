package symbolize

import (
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mote/mote/internal/linked"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// twin unpacks a debug build that the first release of mote made. The folder tests/command has those of this version.
func twin(t testing.TB) (path string, opened *Twin) {
	f, err := os.Open("testdata/released/twin.gz")
	check(t, err)
	defer f.Close()
	unpacked, err := gzip.NewReader(f)
	check(t, err)
	file, err := io.ReadAll(unpacked)
	check(t, err)
	path = filepath.Join(t.TempDir(), "twin")
	check(t, os.WriteFile(path, file, 0o666))
	opened, err = Open(path)
	check(t, err)
	return path, opened
}

func TestCrashOfTheFirstRelease(t *testing.T) {
	_, opened := twin(t)
	crash, err := os.ReadFile("testdata/released/crash.txt")
	check(t, err)
	want, err := os.ReadFile("testdata/released/named.txt") // by that release's mote symbolize
	check(t, err)
	if got, err := opened.Text(string(crash)); err != nil || got != string(want) || !strings.Contains(got, "main.(*node).second") {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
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

func TestDamagedPclntabIsRefusedOrRead(t *testing.T) {
	path, opened := twin(t)
	good, err := os.ReadFile(path)
	check(t, err)
	table, random, refused := opened.binary.ELF.Section(".gopclntab"), rand.New(rand.NewPCG(1, 2)), 0
	for range 300 {
		file := slices.Clone(good)
		for range 8 {
			file[table.Offset+random.Uint64N(table.Size)] = byte(random.Uint32())
		}
		b, err := linked.Parse(file)
		if err != nil {
			refused++
			continue
		}
		for _, f := range b.Funcs {
			if _, _, err := (&Twin{b}).frame(f.Entry + uint64(len(f.Code)/2)); err != nil && b.FuncAt(f.Entry+uint64(len(f.Code)/2)) != nil {
				t.Fatal(err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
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
		text, err := opened.Text(fmt.Sprintf("%[1]s\n%[2]s%[1]s\nmote build id %#[3]x\n", around, placeholder, opened.binary.BuildID))
		if err == nil && (opened.binary.FuncAt(pc) == nil || strings.Contains(text, placeholder)) {
			t.Errorf("pc=%#x gave %q", pc, text)
		}
	})
}
