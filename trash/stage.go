package trash

import (
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A stager makes a change's item under name in slot, with durable content. The
// slot is private, so the item is never more readable than it is meant to be.
type stager func(p *preparation, c *change, slot *fsys.Dir, name string) error

// staging returns where an item is while its slot is being prepared.
func (p *preparation) staging(item paths.Text) string {
	if rel, ok := paths.Rel(string(p.m.Token), string(item)); ok {
		return paths.Join(p.scrapSlot, rel)
	}
	return string(item)
}

func (p *preparation) stageAll() error {
	for i, c := range p.m.Changes {
		if c.stage == nil {
			continue
		}
		c = p.m.rewrite(i)
		p.dirs.Trim()
		item := p.staging(c.Item)
		slot, name, err := p.dirs.Entry(item)
		if err != nil {
			return err
		}
		if err := c.stage(p, c, slot, name); err != nil {
			return err
		}
		if c.fileVersion, err = p.inspectAs(p.ctx, fileVersion{Deep: c.To != "" && !c.Parent}, item, nil); err != nil {
			return err
		}
	}
	return p.batch.Flush()
}

// inherit makes slot hand down what the directory that c ends up in would.
func (p *preparation) inherit(c *change, slot *fsys.Dir) error {
	for dir := range paths.Ancestors(string(c.To)) {
		if was := p.layout.before(dir); was != "" {
			parent, err := p.dirs.Open(was)
			if fsys.IsAbsent(err) {
				return changedError(was)
			} else if err != nil {
				return err
			}
			heritage, err := parent.Heritage()
			if err != nil {
				return err
			}
			return slot.SetHeritage(heritage)
		}
	}
	return nil
}

func stageDir(p *preparation, c *change, slot *fsys.Dir, name string) error {
	if err := p.inherit(c, slot); err != nil {
		return err
	}
	return slot.Mkdir(name, 0o777)
}

func stageCopy(source string, skip map[string]bool) stager {
	return func(p *preparation, _ *change, slot *fsys.Dir, name string) error {
		from, fromName, err := p.dirs.Entry(source)
		if err != nil {
			return err
		}
		if err := slot.SetHeritage(fsys.Heritage{}); err != nil {
			return err
		}
		if err := fsys.Copy(p.ctx, from, fromName, slot, name, fsys.CopyOptions{Skip: skip, Meter: p.meter, Batch: &p.batch}); err != nil {
			return fmt.Errorf("cannot copy %q: %w", source, err)
		}
		return nil
	}
}

// stageFile writes content to a file like the one at like, or to a plain new one if like is empty.
func stageFile(content *io.SectionReader, like string) stager {
	return func(p *preparation, c *change, slot *fsys.Dir, name string) error {
		meta, perm, err := p.prepareForFile(c, slot, like)
		if err != nil {
			return err
		}
		f, err := slot.Create(name, perm)
		if err != nil {
			return err
		}
		defer f.Close()
		if _, err := fsys.Stream(p.ctx, f, io.NewSectionReader(content, 0, content.Size()), p.meter); err != nil {
			return err
		}
		if like != "" {
			losses, err := f.InheritMeta(meta)
			if err != nil {
				return &fs.PathError{Op: "overwrite", Path: like, Err: unwrapPath(err)}
			}
			for i := 0; i < len(losses) && p.notKept != nil; i++ {
				p.notKept(string(c.To), losses[i])
			}
		}
		return p.batch.Add(f)
	}
}

// prepareForFile readies slot for a new file. It returns the metadata of like, and the mode to create the file with.
func (p *preparation) prepareForFile(c *change, slot *fsys.Dir, like string) (fsys.Meta, fs.FileMode, error) {
	if like == "" {
		return fsys.Meta{}, 0o666, p.inherit(c, slot)
	}
	meta, err := p.metaOf(like)
	if err != nil {
		return meta, 0, err
	}
	forOwnerAlone := meta.Mode.Perm()&0o600 | 0o200
	return meta, forOwnerAlone, slot.SetHeritage(fsys.Heritage{})
}

func (p *preparation) metaOf(path string) (fsys.Meta, error) {
	d, name, err := p.dirs.Entry(path)
	if err != nil {
		return fsys.Meta{}, err
	}
	f, _, err := d.Open(name)
	if err != nil {
		return fsys.Meta{}, err
	}
	defer f.Close()
	return f.Meta()
}

// unwrapPath drops the staged file's name from an error; the user never chose it.
func unwrapPath(err error) error {
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return named.Err
	}
	return err
}
