// Sentry takes the stack of a panic from inside a deferred call. Its events stay in memory here.
package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"ecosystem/internal/must"
	"github.com/getsentry/sentry-go"
)

type account struct{ balance int }

func (a *account) withdraw(n int) { a.balance -= n }

func guarded(work func()) {
	defer sentry.Recover()
	work()
}

func main() {
	transport := new(sentry.MockTransport)
	must.Do(sentry.Init(sentry.ClientOptions{Transport: transport, AttachStacktrace: true}))
	sentry.CaptureException(errors.New("plain error"))
	var nobody *account
	var list []int
	var table map[string]int
	guarded(func() { panic(errors.New("explicit")) })
	guarded(func() { nobody.withdraw(1) })
	guarded(func() { list[3]++ })
	guarded(func() { table["key"]++ })
	guarded(func() { fmt.Println(1 / len(list)) })
	for _, event := range transport.Events() {
		for _, exception := range event.Exception {
			fmt.Println(exception.Type, exception.Value)
			for _, frame := range exception.Stacktrace.Frames {
				fmt.Println("   ", frame.Module, frame.Function, filepath.Base(frame.AbsPath), frame.Lineno, frame.InApp)
			}
		}
	}
}
