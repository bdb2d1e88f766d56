package upkeep_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/governor/internal/upkeep"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// A project is a checkpointed root whose files have 100 bytes each.
type project struct {
	filetest.Place
	t *testing.T
	g *governor.Governor
	r *governor.Reviewer
}

func hundred(letter string) string { return strings.Repeat(letter, 100) }

func newProject(t *testing.T, keepSize int64) *project {
	p := &project{Place: filetest.NewPlace(t, filetest.Tree{"edited": hundred("1"), "deleted": hundred("d")}), t: t}
	roots := []string{p.Root}
	var err error
	p.g, err = governor.Open(governor.Options{Home: p.Home, Roots: roots, Checkpoint: roots, KeepSize: keepSize})
	filetest.Check(t, err)
	p.r = p.g.Reviewer(governor.Principal{Name: "ops", AllOrgs: true})
	p.checkpoint()
	return p
}

func (p *project) checkpoint() {
	p.t.Helper()
	_, err := p.g.Checkpoint(p.t.Context(), p.Root)
	filetest.Check(p.t, err)
}

func (p *project) edit(letter string) {
	filetest.Write(p.t, p.Root, filetest.Tree{"edited": hundred(letter)})
	p.checkpoint()
}

func (p *project) objects() map[string]string {
	byLetter := map[string]string{}
	dir := filepath.Join(p.Home, "checkpoints/objects")
	for rel, content := range filetest.Read(p.t, dir) {
		if content != "" {
			byLetter[content[:1]] = filepath.Join(dir, rel)
		}
	}
	return byLetter
}

func (p *project) purgeLeaves(opts governor.PurgeOptions, letters string) {
	p.t.Helper()
	_, err := p.r.Purge(p.t.Context(), opts)
	filetest.Check(p.t, err)
	objects := p.objects()
	for _, letter := range letters {
		if objects[string(letter)] == "" || len(objects) != len(letters) {
			p.t.Fatalf("the purge left %v, want %q", objects, letters)
		}
	}
}

// doctor returns what it says of checkpoints, and whether all is well.
func (p *project) doctor(repair bool) (text string, ok bool) {
	ok = true
	for _, f := range p.g.Doctor(p.t.Context(), governor.DoctorOptions{Repair: repair}) {
		ok = ok && f.OK
		text += f.Message + "\n"
	}
	return text, ok
}

func (p *project) doctorSays(repair, wantOK bool, words string) {
	p.t.Helper()
	if text, ok := p.doctor(repair); ok != wantOK || !strings.Contains(text, words) {
		p.t.Fatalf("doctor should say %q, with ok %v:\n%s", words, wantOK, text)
	}
}

func TestKeepSizeDropsOnlyOldOverwrittenVersions(t *testing.T) {
	p := newProject(t, 150)
	filetest.Check(t, os.Remove(filepath.Join(p.Root, "deleted")))
	for _, letter := range []string{"2", "3", "4"} {
		p.edit(letter)
	}
	p.purgeLeaves(governor.PurgeOptions{}, "1234d")

	defer func(grace time.Duration) { *upkeep.VersionGrace = grace }(*upkeep.VersionGrace)
	*upkeep.VersionGrace = 0
	p.purgeLeaves(governor.PurgeOptions{}, "34d")
	p.doctorSays(false, true, "more than keep_size")

	kept, err := p.r.Trash(t.Context())
	filetest.Check(t, err)
	if len(kept) != 3 || kept[0].Files != 1 || kept[0].Items[0].KeptAt != p.objects()["d"] {
		t.Fatalf("the trash lists %+v", kept)
	}
	p.purgeLeaves(governor.PurgeOptions{All: true}, "4")
	p.doctorSays(false, true, "0 B of earlier versions")
}

func TestDoctorMendsADamagedCopyAndIndex(t *testing.T) {
	p := newProject(t, 0)
	filetest.Check(t, os.WriteFile(p.objects()["d"], []byte(hundred("x")), 0o600))
	p.doctorSays(false, false, "1 present file is missing or damaged")
	p.doctorSays(true, true, "saves it again")
	p.checkpoint()
	if objects := p.objects(); objects["d"] == "" || objects["x"] != "" {
		t.Fatalf("the store has %v", objects)
	}

	p.edit("2")
	indexes, _ := filepath.Glob(filepath.Join(p.Home, "checkpoints/roots/*/index"))
	filetest.Check(t, os.Truncate(indexes[0], 100))
	if _, err := p.g.Checkpoint(t.Context(), p.Root); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Fatalf("a checkpoint on a damaged index: %v", err)
	}
	if _, err := p.r.Purge(t.Context(), governor.PurgeOptions{}); err == nil || len(p.objects()) != 3 {
		t.Fatalf("a purge that cannot tell what is needed left %v: %v", p.objects(), err)
	}
	p.doctorSays(false, false, "is damaged")
	p.doctorSays(true, true, "starts afresh")
	p.checkpoint()

	filetest.Check(t, os.Remove(p.objects()["1"]))
	p.doctorSays(false, false, "1 earlier version")
}
