// The linker's rules, checked on programs that no one thought of. Each seed gives a small
// program that uses a few features, since one that used all would leave nothing to prune.

package tests

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mote/mote/tests/internal/harness"
)

var programCount = flag.Int("programs", 24, "how many programs TestGenerated writes")

func TestGenerated(t *testing.T) {
	for seed := range *programCount {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			source := generate(uint64(seed))
			file := filepath.Join(t.TempDir(), "main.go")
			must(t, os.WriteFile(file, []byte(source), 0o666))
			toolchain := harness.Toolchain{Release: []string{harness.Go126, harness.Go127}[seed%2]}
			want := run(command(t, build(t, toolchain.Reference(), file)))
			if !want.OK() || want.Stderr == "" {
				t.Fatalf("the program itself is wrong: %v\n%s", want, source)
			}
			for _, mode := range []harness.Toolchain{toolchain.With(harness.Unpruned), toolchain} {
				if problems := differences(run(command(t, build(t, mode, file))), want, harness.Normalise); problems != "" {
					t.Fatalf("with %v: %s\n%s", mode.Flags, problems, source)
				}
			}
		})
	}
}

const generatedPrelude = `
//go:noinline
func box(v any) any { return v }

func try(step int, f func()) {
	defer func() {
		if err, isError := recover().(error); isError {
			println(step, err.Error())
		}
	}()
	f()
}

func as[I any](v any) (I, bool) { i, ok := v.(I); return i, ok }

func boxed[T any](v T) any { return v }

type Wrap[T any] struct{ Inner T }

func (w Wrap[T]) A() string   { return "Wrap.A" }
func (w *Wrap[T]) Get() any   { return w.Inner }
`

// A generatedMethod has a name that others share, sometimes with another signature.
type generatedMethod struct{ name, parameters, arguments string }

var generatedMethods = []generatedMethod{
	{"A", "", ""}, {"B", "int", "1"}, {"B", "T0", "*new(T0)"}, {"c", "", ""}, {"String", "", ""}, {"Error", "", ""}, {"D", "...any", "2, 3"},
}

// Each use is a statement. $V is a value in an interface, $T a type, $I an interface, $M a method of that, and $A its arguments.
var (
	languageUses = []string{
		`if v, ok := $V.($I); ok { println(v.$M($A)) }`,
		`println($V.($I).$M($A))`,
		`_, ok := $V.($I); println(ok)`,
		`switch v := $V.(type) { case $T: println("exact"); case $I: f := v.$M; println(f($A)); default: println("other") }`,
		`if v, ok := as[$I]($V); ok { println(call$I(v)) }`,
		`if v, ok := $V.(interface{ Get() any }); ok { _, ok := v.Get().($I); println(ok) }`,
		`f := $I.$M; if v, ok := $V.($I); ok { println(f(v, $A)) }`,
		`println($V == $V, box(*new($T)) == box(*new($T)))`,
		`m := map[any]int{}; m[$V]++; m[$V]++; println(len(m))`,
		`c := make(chan $T, 1); c <- *new($T); _, ok := box(<-c).($I); println(ok)`,
		`_ = $V.($T)`,
		`println(len(append(make([]$T, 3), *new($T))))`,
		`_, ok := lazy$T().($I); println(ok, copy$T == pointer$T)`,
	}
	reflectUses = []string{
		`t := reflect.TypeOf($V); println(t.String(), t.Kind(), t.NumMethod(), t.Comparable())`,
		`println(reflect.TypeOf($V).Implements(reflect.TypeFor[$I]()))`,
		`if v, ok := reflect.New(reflect.TypeOf($V)).Interface().($I); ok { println(v.$M($A)) }`,
		`t := reflect.TypeOf($V); println(reflect.SliceOf(t) == reflect.TypeFor[[]$T](), reflect.PointerTo(t).NumMethod())`,
		`if v := reflect.Indirect(reflect.ValueOf($V)); v.Kind() == reflect.Struct { for i := range v.NumField() {
			println(v.Type().Field(i).Name); if f, ok := v.Field(i).Interface().($I); ok { println(f.$M($A)) } } }`,
		`if m := reflect.ValueOf($V).MethodByName("A"); m.IsValid() { println(m.Call(nil)[0].String()) }`,
		`v := reflect.ValueOf($V); for i := range v.NumMethod() { println(v.Type().Method(i).Name, v.Method(i).Type().String())
			if v.Method(i).Type().NumIn() == 0 { println(v.Method(i).Call(nil)[0].Kind()) } }`,
		`println(reflect.DeepEqual($V, $V))`,
	}
)

type generator struct {
	*rand.Rand
	strings.Builder
	types      int
	interfaces []generatedMethod // the first of each
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	uses := []string{pick(g, languageUses...), pick(g, languageUses...), pick(g, languageUses...), pick(g, languageUses...)}
	g.printf("package main\n\nimport \"sync\"")
	if g.IntN(2) == 0 {
		uses = append(uses, pick(g, reflectUses...), pick(g, reflectUses...))
		g.printf("import \"reflect\"\n\nvar _ reflect.Kind")
	}
	g.WriteString(generatedPrelude)
	for range 8 {
		g.declareType()
	}
	for range 5 {
		g.declareInterface()
	}
	g.printf("func main() {\nprintln(\"start\")")
	for step := range 40 {
		i := g.IntN(len(g.interfaces))
		fill := strings.NewReplacer("$V", g.value(), "$T", g.anyType(), "$I", fmt.Sprint("I", i), "$M", g.interfaces[i].name, "$A", g.interfaces[i].arguments)
		g.printf("try(%d, func() { %s })", step, fill.Replace(pick(g, uses...)))
	}
	g.printf("}")
	return g.String()
}

func (g *generator) anyType() string { return fmt.Sprint("T", g.IntN(g.types)) }

func (g *generator) value() string {
	return fmt.Sprintf(pick(g, "box(*new(%s))", "box(new(%s))", "boxed(*new(%s))", "box(Wrap[%s]{})", "box(&Wrap[*%s]{})", "box([]%s{})"), g.anyType())
}

func (g *generator) declareType() {
	name, structure := fmt.Sprint("T", g.types), "int"
	if g.types > 0 {
		structure = strings.NewReplacer("$1", g.anyType(), "$2", g.anyType()).Replace(pick(g,
			"struct { $1; N int }", "struct { *$1; F $2 }", "struct { Wrap[$1]; $2 }", "struct { F $1; G any; S string }",
			"[]$1", "[2]$1", "map[string]$1", "func($1) $2", "float64"))
	}
	g.types++
	g.printf("type %s %s", name, structure)
	for _, m := range g.someMethods(3) {
		g.printf("func (%s%s) %s(%s) string { return %q }", pick(g, "", "*"), name, m.name, m.parameters, name+"."+m.name)
	}
	g.printf("var pointer%[1]s = new(%[1]s)\nvar copy%[1]s = pointer%[1]s", name)
	g.printf("var lazy%[1]s = sync.OnceValue(func() any { return pointer%[1]s })", name)
}

func (g *generator) declareInterface() {
	name, methods := fmt.Sprint("I", len(g.interfaces)), g.someMethods(1+g.IntN(2))
	g.printf("type %s interface {", name)
	for _, m := range methods {
		g.printf("%s(%s) string", m.name, m.parameters)
	}
	g.printf("}\nfunc call%[1]s[T %[1]s](v T) string { return v.%s(%s) }", name, methods[0].name, methods[0].arguments)
	g.interfaces = append(g.interfaces, methods[0])
}

// someMethods returns up to n, with different names.
func (g *generator) someMethods(n int) (methods []generatedMethod) {
	taken := map[string]bool{}
	for range n {
		if m := pick(g, generatedMethods...); !taken[m.name] {
			methods, taken[m.name] = append(methods, m), true
		}
	}
	return methods
}
