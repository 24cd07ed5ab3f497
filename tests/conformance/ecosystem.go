// Part 5: widely used modules that lean hard on the runtime must do what they do on stock Go.
//
// tests/testdata/ecosystem pins them, and has a small program for each library. All run in a network
// namespace that has only loopback, so that no exporter or reporter can reach anything.

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/mote/mote/tests/internal/harness"
)

func ecosystemDir() string { return filepath.Join(harness.Root(), "tests/testdata/ecosystem") }

func ecosystemJobs(stock harness.Toolchain) ([]job, error) {
	programs := []realProgram{
		pinned("helm", "helm.sh/helm/v4/cmd/helm",
			"version", "create shop", "lint --strict shop",
			"template first shop --set ingress.enabled=true,autoscaling.enabled=true,image.tag=2.1",
			"package shop", "show all shop-0.1.0.tgz", "template second shop-0.1.0.tgz --namespace=other",
			"! template third shop --set service=null"),
		pinned("kustomize", "sigs.k8s.io/kustomize/kustomize/v5",
			"version", "build manifests/production", "create --resources=manifests/base --namesuffix=-test",
			"edit set image web=other:3", "build", "! build missing"),
	}
	libraries, err := os.ReadDir(filepath.Join(ecosystemDir(), "libraries"))
	if err != nil {
		return nil, err
	}
	for _, library := range libraries {
		programs = append(programs, pinned(library.Name(), "./libraries/"+library.Name(), ""))
	}
	jobs, err := comparisons(stock, programs)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	return jobs, harness.CanIsolate(syscall.CLONE_NEWNET)
}

// pinned describes a program by the arguments of some runs, which share a folder. "!" marks one that must fail.
func pinned(name, pkg string, runs ...string) realProgram {
	build := func(t harness.Toolchain) (string, error) { return t.BuildIn(ecosystemDir(), pkg) }
	return realProgram{"ecosystem/" + name, build, func(_ user, binary string) (transcript string, err error) {
		dir, err := harness.TempDir()
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(dir)
		if err := os.CopyFS(filepath.Join(dir, "manifests"), os.DirFS(filepath.Join(ecosystemDir(), "manifests"))); err != nil {
			return "", err
		}
		for _, run := range runs {
			args, fails := strings.CutPrefix(run, "!")
			cmd := withLoopbackOnly(binary, strings.Fields(args))
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
			result := harness.Run(cmd, *limit)
			if result.OK() == fails || result.Stdout+result.Stderr == "" && len(runs) == 1 {
				return "", fmt.Errorf("%s %s: %v", binary, args, result)
			}
			transcript += fmt.Sprintf("$ %s %s\n%s", name, args, strings.ReplaceAll(result.String(), dir, "."))
		}
		return transcript, nil
	}}
}
