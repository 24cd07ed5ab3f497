package cgroup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCPUs(t *testing.T) {
	const (
		other = "22 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
		v2    = "30 22 0:26 / TOP/v\\0402 rw,nosuid shared:4 master:2 - cgroup2 cgroup2 rw\n"
		v1    = "31 22 0:27 / TOP/set rw - cgroup cgroup rw,cpuset\n32 22 0:28 / TOP/v1 rw - cgroup cgroup rw,cpu,cpuacct\n"
	)
	mountOf := func(root, dir string) string { return "33 22 0:26 " + root + " TOP/" + dir + " rw - cgroup2 none rw\n" }
	top := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "TOP", top)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{
		"v 2/cpu.max": "800000 100000\n", "v 2/a:b/cpu.max": "250000 100000\n", "v 2/free/cpu.max": "max 100000\n",
		"v1/job/cpu.cfs_quota_us": "400000\n", "v1/job/cpu.cfs_period_us": "100000\n",
		"v1/cpu.cfs_quota_us": "-1\n", "v1/cpu.cfs_period_us": "100000\n",
		"part/cpu.max": "500000 100000\n", "part/leaf/cpu.max": "600000 100000\n", "cpu.max": "900000 100000\n",
	} {
		write(name, text)
	}
	for _, c := range []struct {
		name, groups, mounts string
		want                 int
	}{
		{"container", "0::/\n", other + v2, 8},
		{"rounded up", "0::/a:b\n", other + v2, 3},
		{"no limit", "0::/free\n", v2, 0},
		{"no controller", "0::/missing\n", v2, 0},
		{"version 1 wins", "0::/\n5:cpuset:/\n4:cpuacct,cpu:/job\n", v2 + v1, 4},
		{"version 1, no limit", "4:cpu:/\n", v1, 0},
		{"version 1 without cpu", "5:cpuset:/job\n0::/\n", v1 + v2, 8},
		{"only the group is mounted", "0::/pod 1\n", mountOf("/pod", "v1") + mountOf("/pod\\0401", "part"), 5},
		{"its parent is mounted", "0::/pod/leaf\n", mountOf("/po", "v1") + mountOf("/pod/leaf/x", "v1") + mountOf("/pod", "part"), 6},
		{"outside the namespace", "0::/..\n", v2, 0},
		{"mounted from outside", "0::/../leaf\n", v2 + mountOf("/..", "part"), 6},
		{"many mounts", "0::/\n", strings.Repeat(other, 10000) + v2, 8},
		{"too many mounts", "0::/\n", v2 + strings.Repeat(other, 100000), 0},
		{"not mounted", "0::/\n", other, 0},
		{"nonsense", "\n::\n0", "- -\n\n1 2 3", 0},
	} {
		write("self/cgroup", c.groups)
		write("self/mountinfo", c.mounts)
		quota := Open(filepath.Join(top, "self"))
		if got := quota.CPUs(); got != c.want {
			t.Errorf("%s: %d CPUs, want %d", c.name, got, c.want)
		}
	}
	if quota := Open(filepath.Join(top, "absent")); quota.CPUs() != 0 {
		t.Errorf("without /proc: %d CPUs", quota.CPUs())
	}

	write("self/cgroup", "0::/\n")
	write("self/mountinfo", v2)
	quota := Open(filepath.Join(top, "self"))
	write("v 2/cpu.max", "300000 100000\n")
	if err := os.Rename(filepath.Join(top, "v 2"), filepath.Join(top, "elsewhere")); err != nil {
		t.Fatal(err)
	}
	if got := quota.CPUs(); got != 3 {
		t.Errorf("after a change, and out of sight: %d CPUs, want 3", got)
	}
}
