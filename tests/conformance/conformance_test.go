package main

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

func TestParseRecipe(t *testing.T) {
	for source, want := range map[string]recipe{
		"// run\r\n\r\n// Copyright":             {action: "run"},
		"//go:build linux\n\n// run a.go b c.go": {action: "run", files: []string{"a.go"}, args: []string{"b", "c.go"}},
		"// run -gcflags='all=-N -l' -t 30":      {action: "run", flags: []string{"-gcflags=all=-N -l"}},
		"// rundir -s -goexperiment fieldtrack":  {action: "rundir", singleFiles: true, env: []string{"GOEXPERIMENT=fieldtrack"}},
		"package main":                           {},
	} {
		if got := parseRecipe(source); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", source, got, want)
		}
	}
}

func TestExceptions(t *testing.T) {
	if _, err := parseExceptions(exceptionList, harness.Go126); err != nil {
		t.Error(err)
	}
	if _, err := parseExceptions("test/a.go\n", harness.Go126); err == nil {
		t.Error("accepted an exception without a reason")
	}
	got, _ := parseExceptions("# note\na  first reason\r\nb@go1.26 old\nc@go1.27 new\n", harness.Go127)
	if want := map[string]string{"a": "first reason", "c": "new"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCompare(t *testing.T) {
	pass, skip, fail := outcome{Passed: true}, outcome{Skipped: true}, outcome{}
	stock := results{"p": pass, "fine": pass, "new": pass, "lost": pass, "dodged": pass, "known": pass, "fixed": pass, "broken": fail}
	mote := results{"p": pass, "fine": pass, "new": fail, "dodged": skip, "known": fail, "fixed": pass, "broken": fail}
	got := compare("p", mote, stock, map[string]string{"known": "why", "fixed": "why"})
	want := verdict{
		passed: []string{"fine"}, excused: []string{"known"}, failed: []string{"dodged", "lost", "new"},
		outdated: []string{"fixed"}, notStock: []string{"broken"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCrashHidesNoOtherTest(t *testing.T) {
	const start = "\x16=== RUN   A\n\x16--- PASS: A (0.00s)\n\x16=== RUN   B\n"
	for _, c := range []struct{ output, failed, again string }{
		{start + "\x16=== RUN   B/sub\n\x16--- PASS: B/sub (0.00s)\n", "p.B", "[[C D]]"},
		{start + "\x16--- FAIL: B (0.00s)\n", "p.B", "[[C D]]"},
		{start + "\x16=== PAUSE B\n\x16=== RUN   C\n", "p.C", "[[B D]]"},
		{start + "\x16=== CONT  C\n", "p", "[[B] [C] [D]]"},
		{"", "p", "[]"},
	} {
		all := results{}
		again := testPackage{name: "p"}.record(all, []string{"A", "B", "C", "D"}, harness.Result{Stdout: c.output, Status: "exit status 2"})
		if got, judged := all[c.failed]; !judged || got.Passed || fmt.Sprint(again) != c.again {
			t.Errorf("%q: judged %v, and would repeat %v", c.output, all, again)
		}
	}
}
