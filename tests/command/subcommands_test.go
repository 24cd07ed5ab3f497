package command

// Mote in the place of go, for the commands other than build, run and test.

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestInstallPackages(t *testing.T) {
	p := newProject(t, files{"cmd/one/v2/main.go": hello})
	p.with("GOBIN="+p.path("bin")).mote("install", "-strip", "./...")
	p.wantHello("bin/app")
	p.wantHello("bin/one")
}

// publish returns a project that can fetch example.com/tool@v1.0.0, and nothing else.
func publish(t *testing.T, goVersion, program string) *project {
	const versions, root = "proxy/example.com/tool/@v/", "example.com/tool@v1.0.0/"
	mod := "module example.com/tool\n\ngo " + goVersion + "\n"
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, text := range (files{"go.mod": mod, "main.go": program}) {
		file, err := w.Create(root + name)
		check(t, err)
		_, err = file.Write([]byte(text))
		check(t, err)
	}
	check(t, w.Close())
	store := &project{t: t, dir: tempDir(t)}
	store.write(files{versions + "list": "v1.0.0\n", versions + "v1.0.0.info": `{"Version": "v1.0.0"}`, versions + "v1.0.0.mod": mod, versions + "v1.0.0.zip": archive.String()})
	p := newProject(t, nil)
	return p.with("GOPROXY=file://"+store.path("proxy"), "GOSUMDB=off", "GOMODCACHE="+store.path("modules"), "GOFLAGS=-modcacherw -buildvcs=false", "GOBIN="+p.dir)
}

func TestInstallByVersion(t *testing.T) {
	p := publish(t, "1.26.0", hello)
	wantContains(t, p.mote("install", "example.com/tool@latest"), "go: downloading example.com/tool v1.0.0\n")
	p.wantHello("tool")
	wantContains(t, p.mote("version", "-m", "tool"), "\tmod\texample.com/tool\tv1.0.0\t", "-tags=mote")
	p.refused("example.com/tool@v1.1.0", "install", "example.com/tool@v1.1.0")
}

func TestVersionSelectsToolchain(t *testing.T) {
	root, err := harness.Toolchain{Release: harness.Go127}.GoEnv("GOROOT")
	check(t, err)
	p := publish(t, "1.27.0", hello)
	check(t, os.Symlink(filepath.Join(root, "bin", "go"), p.path(harness.Go127)))
	p = p.with("GOTOOLCHAIN=path", "GOROOT=", "PATH="+os.Getenv("PATH")+":"+p.dir)
	p.mote("install", "example.com/tool@v1.0.0")
	p.wantHello("tool")
	wantContains(t, p.mote("version", "tool"), "go1.27")
	wantContains(t, p.mote("run", "example.com/tool@v1.0.0"), "hello\n")
}

func TestModuleCommands(t *testing.T) {
	p := publish(t, "1.26.0", "package tool\n")
	p.mote("get", "example.com/tool@v1.0.0")
	wantEqual(t, p.mote("list", "-m", "all"), "example.com/app\nexample.com/tool v1.0.0\n")
	p.write(files{"sub/dir": ""})
	p.mote("-C", "sub", "mod", "tidy")
	wantEqual(t, p.read("go.mod"), goMod)
	p.mote("work", "init", ".")
	wantContains(t, p.read("go.work"), "use .")
}

func TestListAndEnvSeeTheBuild(t *testing.T) {
	p := newProject(t, files{
		"ours.go": "//go:build mote\n\npackage main\n", "stock.go": "//go:build !mote\n\npackage main\n",
		"c.go": "//go:build cgo\n\npackage main\n", "a.go": "//go:build a\n\npackage main\n",
	}).with("CGO_ENABLED=1", "GOFLAGS=-buildvcs=false -tags=a")
	wantEqual(t, p.mote("list", "-f", "{{.GoFiles}}"), "[a.go main.go ours.go]\n")
	wantContains(t, p.mote("list", "-f", "{{.SFiles}}", "runtime"), "switch_amd64.s")
	wantContains(t, p.mote("list", "std"), "\nnet/http\n")

	root := p.mote("goroot")
	wantEqual(t, p.mote("env", "GOROOT", "GOOS", "GOARCH", "CGO_ENABLED", "GOFLAGS"), root+"linux\namd64\n0\n-buildvcs=false -tags=a,mote\n")
	wantEqual(t, p.with("GOROOT="+strings.TrimSpace(root)).mote("goroot"), root)

	wantEqual(t, p.with("GOENV="+p.path("settings")).mote("env", "-w", "GOPRIVATE=example.com"), "")
	wantEqual(t, p.read("settings"), "GOPRIVATE=example.com\n")
}

func TestSourceCommands(t *testing.T) {
	p := newProject(t, files{
		"go.mod":      goMod + "\ntool example.com/app/gen\n",
		"ours.go":     "//go:build mote\n\npackage main\n\n//go:generate go run ./gen\nvar   _ = 1\n",
		"stock.go":    "//go:build !mote\n\npackage main\n\n//go:generate false\n",
		"gen/main.go": "package main\n\nimport \"os\"\n\nfunc main() { println(os.Getenv(\"GOFLAGS\"), os.Getenv(\"CGO_ENABLED\")) }\n",
		"lib/lib.go":  "package lib\n\n// Word is a word.\nconst Word = 1\n",
	}).with("GOFLAGS=-buildvcs=false")
	wantEqual(t, p.mote("generate", "-run", "go", "-tags", "a", "."), "-buildvcs=false -tags=a,mote 0\n")
	wantEqual(t, p.mote("tool", "gen"), "-buildvcs=false -tags=mote 0\n")
	wantEqual(t, p.mote("fmt", "./..."), "ours.go\n")
	wantContains(t, p.mote("doc", "./lib", "Word"), "Word is a word.")

	p.mote("build")
	p.mote("clean", ".")
	if _, err := os.Stat(p.path("app")); err == nil {
		t.Error("clean left the executable")
	}
}
