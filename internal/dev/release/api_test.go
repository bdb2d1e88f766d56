package release

import (
	"flag"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/filegov/filegov/internal/dev/filetest"
)

var update = flag.Bool("update", false, "rewrite "+apiFile)

const (
	module  = "github.com/filegov/filegov"
	apiFile = "testdata/api.txt"
)

var public = []string{module + "/confine", module + "/governor", module + "/governor/model", module + "/governor/remote", module + "/pending", module + "/skills", module + "/trash"}

func publicDirs() (dirs []string) {
	for _, path := range public {
		dirs = append(dirs, "../../.."+strings.TrimPrefix(path, module))
	}
	return dirs
}

func TestAPI(t *testing.T) {
	var l listing
	for _, pkg := range load(t) {
		l.addPackage(pkg)
	}
	for _, leak := range l.leaks {
		t.Errorf("%s: an internal or third-party type shows", leak)
	}
	got := strings.Join(l.lines, "\n") + "\n"
	if *update {
		filetest.Check(t, os.WriteFile(apiFile, []byte(got), 0o644))
	}
	want, err := os.ReadFile(apiFile)
	filetest.Check(t, err)
	if diff := udiff.Unified(apiFile, "the code", string(want), got); diff != "" {
		t.Errorf("the API changed; if that is meant, run go test ./internal/dev/release -update\n%s", diff)
	}
}

func TestForeignTypesAreFound(t *testing.T) {
	for _, path := range []string{module + "/internal/dep", "example.com/dep"} {
		dep := typeCheck(t, path, "package dep; type T struct{}", nil)
		for decl, leaks := range map[string]bool{
			"func F(func() []*dep.T) {}":                      true,
			"var V map[string]dep.T":                          true,
			"type A = dep.T":                                  true,
			"type S struct{ F dep.T }":                        true,
			"type S struct{ s }; type s struct{ F dep.T }":    true,
			"type S struct{}; func (*S) M(dep.T) {}":          true,
			"type I interface{ M(dep.T) }":                    true,
			"type S struct{ f dep.T }; func (S) m(dep.T) { }": false,
		} {
			var l listing
			l.addPackage(typeCheck(t, public[0], fmt.Sprintf("package p; import %q; %s", path, decl), dep))
			if (len(l.leaks) > 0) != leaks {
				t.Errorf("%s with %s: leaks are %q", decl, path, l.leaks)
			}
		}
	}
}

type onePackage struct{ *types.Package }

func (p onePackage) Import(string) (*types.Package, error) { return p.Package, nil }

func typeCheck(t *testing.T, path, source string, dep *types.Package) *types.Package {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, 0)
	filetest.Check(t, err)
	pkg, err := (&types.Config{Importer: onePackage{dep}}).Check(path, files, []*ast.File{file}, nil)
	filetest.Check(t, err)
	return pkg
}

// load reads the public packages as the compiler exports them.
func load(t *testing.T) (packages []*types.Package) {
	cmd := exec.Command("go", append([]string{"list", "-export", "-f", "{{.Export}}"}, public...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	filetest.Check(t, err)
	exports := strings.Split(string(out), "\n")
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[slices.Index(public, path)])
	})
	for i, path := range public {
		// go test reuses a result until something that the test opened changes.
		_, err := os.ReadDir(publicDirs()[i])
		filetest.Check(t, err)
		pkg, err := compiled.Import(path)
		filetest.Check(t, err)
		packages = append(packages, pkg)
	}
	return packages
}

// A listing has a line for each exported name, field and method.
type listing struct {
	lines, leaks []string
	pkg          *types.Package
	foreign      bool // the line being built names a package that must not show
}

func (l *listing) spell(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		host, _, _ := strings.Cut(p.Path(), "/")
		l.foreign = l.foreign || strings.Contains(host, ".") && !slices.Contains(public, p.Path())
		if p == l.pkg {
			return ""
		}
		return p.Name()
	})
}

func (l *listing) add(format string, args ...any) {
	line := l.pkg.Name() + ": " + strings.TrimSpace(fmt.Sprintf(format, args...))
	if l.lines = append(l.lines, line); l.foreign {
		l.leaks, l.foreign = append(l.leaks, line), false
	}
}

func (l *listing) signature(f types.Object) string {
	// Renaming a parameter changes nothing for a caller.
	unnamed := func(tuple *types.Tuple) *types.Tuple {
		var vars []*types.Var
		for v := range tuple.Variables() {
			vars = append(vars, types.NewParam(v.Pos(), v.Pkg(), "", v.Type()))
		}
		return types.NewTuple(vars...)
	}
	sig := f.Type().(*types.Signature)
	bare := types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	return f.Name() + strings.TrimPrefix(l.spell(bare), "func")
}

func (l *listing) addPackage(pkg *types.Package) {
	l.pkg = pkg
	for _, name := range pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch obj := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			l.add("const %s %s = %s", name, l.spell(obj.Type()), obj.Val().ExactString())
		case *types.Var:
			l.add("var %s %s", name, l.spell(obj.Type()))
		case *types.Func:
			l.add("func %s", l.signature(obj))
		case *types.TypeName:
			l.addType(name, obj.Type())
		}
	}
}

func (l *listing) addType(name string, t types.Type) {
	if _, ok := t.(*types.Alias); ok {
		l.add("type %s = %s", name, l.spell(types.Unalias(t)))
		return
	}
	if s, ok := t.Underlying().(*types.Struct); ok {
		l.add("type %s struct", name)
		l.addFields(name, s)
	} else {
		l.add("type %s %s", name, l.spell(t.Underlying()))
	}
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		switch f := method.Obj(); {
		case !f.Exported():
		case onValue.Lookup(f.Pkg(), f.Name()) != nil:
			l.add("method (%s) %s", name, l.signature(f))
		default:
			l.add("method (*%s) %s", name, l.signature(f))
		}
	}
}

func (l *listing) addFields(owner string, s *types.Struct) {
	for i := range s.NumFields() {
		switch f := s.Field(i); {
		case f.Exported() && f.Embedded():
			l.add("embedded %s.%s %s", owner, l.spell(f.Type()), s.Tag(i))
		case f.Exported():
			l.add("field %s.%s %s %s", owner, f.Name(), l.spell(f.Type()), s.Tag(i))
		case f.Embedded(): // its exported fields are promoted
			t := f.Type()
			if p, ok := t.(*types.Pointer); ok {
				t = p.Elem()
			}
			if inner, ok := t.Underlying().(*types.Struct); ok {
				l.addFields(owner, inner)
			}
		}
	}
}
