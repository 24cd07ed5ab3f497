package command

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/mote/mote/internal/size"
)

const keepsLeaf = `package main

func main() { branch() }

//go:noinline
func branch() { leaf() }

//go:noinline
func leaf() { println("hello") }

func unused() {}
`

func TestSizeAddsUp(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": keepsLeaf})
	for _, mode := range []string{"-strip=false", "-strip"} {
		var report size.Report
		check(t, json.Unmarshal([]byte(p.mote("size", mode, "-json", ".")), &report))
		p.mote("build", mode)
		if file := len(p.read("app")); report.Total != file || report.Stock < 10*file {
			t.Errorf("%s: the file has %d bytes; the report says %d, and %d for stock", mode, file, report.Total, report.Stock)
		}
		for _, list := range [][]size.Entry{report.Sections, report.Packages, report.Symbols} {
			sum := 0
			for _, entry := range list {
				sum += entry.Bytes
			}
			if sum != report.Total {
				t.Errorf("%s: the list that starts with %s has %d bytes of %d", mode, list[0].Name, sum, report.Total)
			}
		}
	}
	wantContains(t, p.mote("size", "-top=0"), "of stock Go's", "  .text\n", "  main\n", "  main.leaf\n")
}

func TestSizeWhy(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": keepsLeaf, "lib/lib.go": "package lib\n"})
	wantContains(t, p.mote("size", "-why", "main.leaf"), "-> main.main\n  -> main.branch\n  -> main.leaf\n")
	p.refused("no symbol main.unused", "size", "-why", "main.unused")
	wantContains(t, p.try("size", "./lib").Stderr, "main package")
}

const reflects = `package main

import "reflect"

type T int

func (T) Called() { println("called") }

func (T) Exported() { println("nothing but reflect can call this") }

var value any = T(1)

//go:noinline
func lookUp(name string) bool { return reflect.ValueOf(value).MethodByName(name).IsValid() }

func main() {
	value.(interface{ Called() }).Called()
	println(lookUp("Exported"))
}
`

func TestSizeOfReflection(t *testing.T) {
	t.Parallel()
	p := newProject(t, files{"main.go": reflects})
	var report size.Report
	check(t, json.Unmarshal([]byte(p.mote("size", "-json")), &report))
	if cost := report.Reflection; cost == nil || cost.Bytes < 1000 || cost.Bytes > report.Total || !slices.Equal(cost.Callers, []string{"main.lookUp"}) {
		t.Errorf("of %d bytes, the report gives to reflection %+v", report.Total, cost)
	}
	wantContains(t, p.mote("size"), "only because reflect may call any exported method", "\n  main.lookUp\n")
	wantContains(t, p.mote("size", "-why", "main.T.Exported"), "-> type:main.T", "(main.lookUp may call any exported method through reflect)")
	wantContains(t, p.mote("size", "-why", "main.(*T).Called"), "(main.main calls such a method through an interface)")
}
