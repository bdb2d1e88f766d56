package template_test

import (
	"errors"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor/internal/template"
	"github.com/filegov/filegov/governor/model"
)

func expand(text, rel string) (base, result string, err error) {
	t, err := template.Parse(text, func(dir string) (string, error) {
		base = path.Join("/root", dir)
		return base, nil
	})
	if err != nil {
		return "", "", err
	}
	result, err = t.Expand(template.Entry{Path: "/in/" + rel, Under: "/in", Date: time.Date(2019, 7, 4, 0, 0, 0, 0, time.UTC)})
	return base, result, err
}

var examples = []struct{ template, entry, want string }{
	{"Photos/{year}/{month}/", "a/b.jpg", "/root/Photos/2019/07/b.jpg"},
	{"{year}-{month}-{day} {stem}.{ext}", "b.tar.gz", "/root/2019-07-04 b.tar.gz"},
	{"backup/{dir}/", "a/b/c", "/root/backup/a/b/c"},
	{"{dir}/{name}", "top", "/root/top"},
	{"{ext}/", "a.PDF", "/root/PDF/a.PDF"},
	{"{ext}/", ".profile", "/root/.profile"},
	{"old/{stem}.{ext}", "Makefile", "/root/old/Makefile"},
	{"{{{year}}}/", "{name}", "/root/{2019}/{name}"},
	{"{name}/x", "~", "/root/~/x"},
	{".", "a/b", "/root/b"},
	{"one", "a", "/root/one"},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		if _, got, err := expand(e.template, e.entry); got != e.want {
			t.Errorf("%s for %s: got %q, %v, want %q", e.template, e.entry, got, err, e.want)
		}
	}
}

// FuzzTemplate checks that no name, with any template, leads out of the
// directory that the template spells before its first field.
func FuzzTemplate(f *testing.F) {
	for _, e := range examples {
		f.Add(e.template, e.entry)
	}
	f.Add("a/.{ext}./{name}", "x")
	f.Add("a/{dir}/..", "d/x")
	f.Add("{", "x")
	f.Fuzz(func(t *testing.T, text, rel string) {
		if text == "" || rel == "" || path.Clean("/"+rel) != "/"+rel {
			t.Skip("no search finds such an entry")
		}
		base, got, err := expand(text, rel)
		if err != nil {
			if !errors.Is(err, model.ErrInvalid) {
				t.Fatalf("got %#v", err)
			}
			return
		}
		if path.Clean(got) != got || !strings.HasPrefix(got, strings.TrimSuffix(base, "/")+"/") {
			t.Fatalf("%q is not a clean path below %q", got, base)
		}
	})
}
