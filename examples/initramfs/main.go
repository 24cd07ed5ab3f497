// Initramfs writes a directory as an archive that Linux can boot from. With a box of tools in it, that is a whole system:
//
//	mkdir root
//	mote build -multi -o root/box ./examples/init ./examples/cat ./examples/echo
//	root/box -install root
//	mote run ./examples/initramfs root >initramfs.cpio
//
// All files belong to root and have no time, so the same directory gives the same bytes.
package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: initramfs DIR >ARCHIVE")
		os.Exit(2)
	}
	if err := pack(os.Args[1]); err != nil {
		fmt.Fprintf(os.Stderr, "initramfs: %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
}

func pack(dir string) error {
	var a archive
	root := os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		mode, contents, err := read(root, name)
		a.add(name, mode, contents)
		return err
	})
	if err != nil {
		return err
	}
	a.add("TRAILER!!!", 0, nil)
	_, err = a.WriteTo(os.Stdout)
	return err
}

// read returns a file's mode as the kernel has it, and its contents. Those of a link are its target.
func read(root fs.FS, name string) (mode uint32, contents []byte, err error) {
	info, err := fs.Lstat(root, name)
	if err != nil {
		return 0, nil, err
	}
	switch mode = uint32(info.Mode().Perm()); info.Mode().Type() {
	case 0:
		contents, err = fs.ReadFile(root, name)
		return mode | syscall.S_IFREG, contents, err
	case fs.ModeSymlink:
		target, err := fs.ReadLink(root, name)
		return mode | syscall.S_IFLNK, []byte(target), err
	case fs.ModeDir:
		return mode | syscall.S_IFDIR, nil, nil
	}
	return 0, nil, fmt.Errorf("%s is no file, link or directory", name)
}

// An archive is in cpio's "newc" format.
type archive struct {
	bytes.Buffer
	files int
}

func (a *archive) add(name string, mode uint32, contents []byte) {
	a.files++
	a.WriteString("070701")
	// The inode, mode, owner, group, links, time, size, two pairs of device numbers, the name's size and a checksum.
	for _, field := range []int{a.files, int(mode), 0, 0, 1, 0, len(contents), 0, 0, 0, 0, len(name) + 1, 0} {
		fmt.Fprintf(a, "%08x", field)
	}
	for _, part := range [][]byte{append([]byte(name), 0), contents} {
		a.Write(part)
		a.Write(make([]byte, -a.Len()&3)) // each ends on a multiple of four
	}
}
