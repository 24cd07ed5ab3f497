package command

// Installation, and the cache under rough use.

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mote/mote/tests/internal/harness"
)

// coldProject has a cache of its own, in the directory that it returns.
func coldProject(t *testing.T) (*project, string) {
	cache := filepath.Join(tempDir(t), "caché dir")
	return newProject(t, nil).with("MOTE_CACHE=" + cache), cache
}

func TestNoticeAndClean(t *testing.T) {
	p, cache := coldProject(t)
	for range 2 {
		wantContains(t, p.try("build").Stderr, firstBuildNotice, "standard library")
		wantEqual(t, p.try("run", ".").Stderr, "hello\n")
		p.mote("clean")
		if left, err := os.ReadDir(cache); err != nil || len(left) > 0 {
			t.Fatalf("after clean: %v, %v", left, err)
		}
	}
}

func TestRacingColdBuilds(t *testing.T) {
	p, cache := coldProject(t)
	racers := map[string]*harness.Process{}
	for name := range strings.SplitSeq("abcdefgh", "") {
		process, err := harness.Start(p.cmd(p.command, "build", "-o", name), limit)
		check(t, err)
		racers[name] = process
	}
	for name, process := range racers {
		if result := process.Wait(); !result.OK() {
			t.Error(result)
		} else {
			p.wantHello(name)
		}
	}
	if entries, _ := os.ReadDir(filepath.Join(cache, "mote-goroots")); len(entries) != 1 {
		t.Errorf("the cache holds %v, want one GOROOT", entries)
	}
}

// Where the kill lands varies from run to run; the next build must succeed wherever it does.
func TestKilledColdBuild(t *testing.T) {
	for _, sign := range []string{"mote-goroots/*", "mote-goroots/tmp-*/*/src", "mote-goroots/go*"} {
		p, cache := coldProject(t)
		cmd := p.with("GOTMPDIR="+tempDir(t)).cmd(p.command, "build")
		process, err := harness.Start(cmd, limit)
		check(t, err)
		for start := time.Now(); time.Since(start) < 10*time.Second; {
			reached, _ := filepath.Glob(filepath.Join(cache, sign))
			passed, _ := filepath.Glob(filepath.Join(cache, "mote-goroots/go*"))
			if len(reached)+len(passed) > 0 {
				break
			}
		}
		syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		process.Wait()
		p.mote("build")
		p.wantHello("app")
	}
}

// Another user can write neither to GOROOT nor to our module cache, and starts with no cache at all.
func TestOtherUser(t *testing.T) {
	const nobody = 65534
	if os.Geteuid() != 0 {
		t.Skip("only root can become another user; every other test is running without privileges")
	}
	home, err := os.MkdirTemp("", "hôme of ")
	check(t, err)
	defer os.RemoveAll(home)
	check(t, os.Chown(home, nobody, nobody))
	p := newProject(t, nil)
	command, err := os.ReadFile(p.command)
	check(t, err)
	goBin := filepath.Join(strings.TrimSpace(p.run("go", "env", "GOROOT")), "bin")
	p.dir = home
	p.write(files{"bin dir/mote": string(command), "main.go": hello})

	asNobody := func(program string, args ...string) harness.Result {
		cmd := p.cmd(program, args...)
		cmd.Env = []string{"HOME=" + home, "PATH=" + goBin}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		return harness.Run(cmd, limit)
	}
	if result := asNobody(filepath.Join(goBin, "gofmt"), "-l", "main.go"); !result.OK() {
		t.Skipf("another user cannot use this toolchain: %v", result)
	}
	if result := asNobody(p.path("bin dir/mote"), "build", "main.go"); !result.OK() {
		t.Fatal(result)
	}
	p.wantHello("main")
}

// snapshot commits the files of the checkout to a new repository, tagged v0.1.0.
func snapshot(t *testing.T) *project {
	checkout := &project{t: t, dir: harness.Root()}
	listing := harness.Run(checkout.cmd("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), limit)
	if !listing.OK() {
		t.Skipf("needs git and a clone: %v", listing)
	}
	repo := &project{t: t, dir: tempDir(t), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	for name := range strings.SplitSeq(listing.Stdout, "\x00") {
		if data, err := os.ReadFile(checkout.path(name)); err == nil { // a tracked file may have been deleted
			repo.write(files{name: string(data)})
		}
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm snapshot", "tag v0.1.0"} {
		repo.run("git", strings.Fields(args)...)
	}
	return repo
}

// wantWorking checks a mote that has only its built-in sources.
func wantWorking(t *testing.T, command string) *project {
	p, _ := coldProject(t)
	p = p.with("MOTE_SOURCE=")
	p.command = command
	p.mote("build")
	p.wantHello("app")
	return p
}

func TestInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles mote three times")
	}
	const module = "github.com/mote/mote"
	repo := snapshot(t).with("CGO_ENABLED=0")

	repo.subtest("from a clone", func(t *testing.T, clone *project) {
		bin := tempDir(t)
		clone.dir = tempDir(t)
		clone.run("git", "clone", "-q", repo.dir, ".")
		clone.with("GOBIN="+bin).run("go", "install", "./cmd/mote")
		check(t, os.RemoveAll(clone.dir))
		wantWorking(t, filepath.Join(bin, "mote"))
	})

	t.Run("by version", func(t *testing.T) {
		p := newProject(t, nil)
		// The dependencies come from our own module cache, which this command completes.
		p.run("go", "-C", harness.Root(), "mod", "graph")
		downloads := filepath.Join(strings.TrimSpace(p.run("go", "env", "GOMODCACHE")), "cache", "download")
		goroot := strings.TrimSpace(p.run("go", "env", "GOROOT"))
		p.with("GOBIN="+p.dir, "GOMODCACHE="+tempDir(t), "GOFLAGS=-modcacherw", "CGO_ENABLED=0", "GOTOOLCHAIN=local",
			"GOPROXY=file://"+downloads, "GONOPROXY="+module, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://"+repo.dir+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		).run(filepath.Join(goroot, "bin", "go"), "install", module+"/cmd/mote@v0.1.0")
		wantContains(t, wantWorking(t, p.path("mote")).mote("version"), "mote version v0.1.0")
	})

	t.Run("from the archive", func(t *testing.T) {
		if _, err := exec.LookPath("make"); err != nil {
			t.Skip(err)
		}
		p := newProject(t, nil)
		p.run("make", "-C", repo.dir, "dist", "HOSTS=linux-amd64")
		p.run("tar", "-xzf", repo.path("dist/mote-v0.1.0-linux-amd64.tar.gz"), "--strip-components=1")
		wantContains(t, p.read("LICENSE"), "MIT")
		wantWorking(t, p.path("mote"))
	})
}
