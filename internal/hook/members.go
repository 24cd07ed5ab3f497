package hook

// The links of a box's tools, which are noted and not carried out.

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mote/mote/internal/link"
	"github.com/mote/mote/internal/output"
)

// A Box says what part a run of the go command has in building one. The zero Box means none.
type Box struct {
	Dir string // where the members are noted, on the file system of the go command's work directory
	ID  string // Noting, or else a hash of the members, all of which each link is then to join
}

// Noting is the ID of a Box whose members are not known yet.
const Noting = "noting"

// A Member is the link that the go command would have run for one tool. Its files outlast that command.
type Member struct {
	Name, ImportPath string
	BuildID          string
	Args             []string
}

const memberSuffix = ".member"

// note records a link. The go command gets an empty program.
func (box Box) note(command []string) error {
	importPath, importcfg := os.Getenv("TOOLEXEC_IMPORTPATH"), valueOf(command, "-importcfg")
	config, err := os.ReadFile(importcfg)
	if err != nil {
		return err
	}
	// What was compiled just now lies in the work directory, as WORK/ACTION/_pkg_.a.
	work := filepath.Dir(filepath.Dir(importcfg))
	keep := func(file string) string {
		if filepath.Dir(filepath.Dir(file)) != work {
			return file
		}
		kept := filepath.Join(box.Dir, filepath.Base(filepath.Dir(file))+"-"+filepath.Base(file))
		if linkErr := os.Link(file, kept); !errors.Is(linkErr, fs.ErrExist) {
			err = errors.Join(err, linkErr)
		}
		return kept
	}
	lines := strings.Split(string(config), "\n")
	for i, line := range lines {
		if entry, file, _ := strings.Cut(line, "="); strings.HasPrefix(entry, "packagefile ") {
			lines[i] = entry + "=" + keep(file)
		}
	}
	base, last := filepath.Join(box.Dir, url.PathEscape(importPath)), len(command)-1
	args := slices.Concat(command[1:last], []string{"-importcfg", base + ".importcfg", keep(command[last])})
	record, jsonErr := json.Marshal(Member{output.ProgramName(importPath), importPath, valueOf(command, "-buildid"), args})
	return errors.Join(err, jsonErr,
		os.WriteFile(base+".importcfg", []byte(strings.Join(lines, "\n")), 0o666),
		os.WriteFile(base+memberSuffix, record, 0o666),
		os.WriteFile(valueOf(command, "-o"), nil, 0o666))
}

// Members returns the noted links, in order of name.
func (box Box) Members() (members []Member, err error) {
	entries, err := os.ReadDir(box.Dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), memberSuffix) {
			continue
		}
		var m Member
		record, err := os.ReadFile(filepath.Join(box.Dir, entry.Name()))
		if err := errors.Join(err, json.Unmarshal(record, &m)); err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(members, func(other Member) bool { return other.Name == m.Name }); i >= 0 {
			return nil, fmt.Errorf("two tools are named %s: %s and %s; leave one out", m.Name, members[i].ImportPath, m.ImportPath)
		}
		members = append(members, m)
	}
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	return members, nil
}

// join has a link take in all the members, if there is a box.
func (box Box) join(opts *link.Options) error {
	if box.ID == "" {
		return nil
	}
	members, err := box.Members()
	if err != nil {
		return err
	}
	var tools []link.Tool
	for _, m := range members {
		flags, err := parseLink(m.ImportPath, m.Args)
		if err != nil {
			return fmt.Errorf("%s: %w", m.ImportPath, err)
		}
		tools = append(tools, link.Tool{Name: m.Name, ImportPath: m.ImportPath, Flags: flags})
	}
	return opts.Join(tools)
}
