// Marked reads some of the tables, so the packer takes it for a program on mote's runtime.
package main

import "github.com/mote/mote/runtime/goroutine/table"

func main() { reportZyzzyva() }

//go:noinline
func reportZyzzyva() {
	file, _ := table.Find(1).SiteAt(1).Position()
	println(table.InitTasks(), table.BuildID(), file.Len())
}
