package build

// Choosing the toolchain, which for package@version depends on a module that is not here yet.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/cache"
	"github.com/mote/mote/internal/hook"
	"github.com/mote/mote/internal/toolchain"
)

// findToolchain first obeys -C, since the module there has a say.
func (b *Build) findToolchain() (*toolchain.Toolchain, error) {
	if dir := b.args.Flags.Get("C"); dir != "" {
		if err := os.Chdir(dir); err != nil {
			return nil, err
		}
	}
	if err := leaveDerivedGOROOT(); err != nil {
		return nil, err
	}
	if (b.verb != "install" && b.verb != "run") || !slices.ContainsFunc(b.args.Packages, isVersioned) {
		return toolchain.Find()
	}
	root, err := b.rootForVersioned()
	if err != nil {
		return nil, err
	}
	return toolchain.In(root)
}

// leaveDerivedGOROOT undoes "export GOROOT=$(mote env GOROOT)", which makefiles have.
func leaveDerivedGOROOT() error {
	root := os.Getenv("GOROOT")
	if filepath.Base(filepath.Dir(root)) != string(cache.GOROOTs) {
		return nil
	}
	bin, err := os.Readlink(filepath.Join(root, "bin"))
	if err != nil {
		return fmt.Errorf("GOROOT is no longer in mote's cache; unset it: %w", err)
	}
	return os.Setenv("GOROOT", filepath.Dir(bin))
}

func isVersioned(pattern string) bool {
	return strings.Contains(pattern, "@") && !strings.HasPrefix(pattern, ".") && !filepath.IsAbs(pattern) && !strings.HasSuffix(pattern, ".go")
}

// rootForVersioned has the go command fetch the module and switch toolchain as it sees fit.
// The first tool that it then starts is our hook, which says where that tool is and fails the dry run.
func (b *Build) rootForVersioned() (string, error) {
	locate, err := hook.Command(hook.Locate)
	if err != nil {
		return "", err
	}
	var messages strings.Builder
	tool, err := b.hookReply(func() error {
		flags := append(b.args.Flags.Only("mod", "modcacherw", "tags").Words(), "-n", "-toolexec="+locate)
		cmd := exec.Command("go", slices.Concat([]string{b.verb}, flags, b.args.Packages)...)
		config, err := b.hooks.Setting()
		if err != nil {
			return err
		}
		cmd.Env, cmd.Stderr = slices.Concat(os.Environ(), toolchain.Target, []string{config}), &messages
		if err := cmd.Run(); messages.Len() == 0 {
			return toolchain.Explain(err)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	if tool == "" {
		return "", errors.New(strings.TrimSpace(messages.String()))
	}
	for line := range strings.Lines(messages.String()) {
		if strings.HasPrefix(line, "go: downloading ") || strings.Contains(line, "; switching to ") {
			os.Stderr.WriteString(line)
		}
	}
	return filepath.Join(tool, "../../../.."), nil // GOROOT/pkg/tool/HOST/compile
}
