package find

import (
	"cmp"
	"io/fs"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/media"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	maxContains = 4 << 10
	maxGlob     = 1 << 10
)

// conditions are a selector that has been checked, with its defaults filled in.
type conditions struct {
	model.Selector
	glob pattern.Set
}

// compile checks sel. A pattern with a slash starts at each of anchors.
func compile(sel model.Selector, anchors []string) (*conditions, error) {
	c := &conditions{Selector: sel}
	if sel.Empty {
		c.Type = cmp.Or(c.Type, "dir")
	}
	c.Type = cmp.Or(c.Type, "file")
	if err := c.check(); err != nil {
		return nil, err
	}
	if sel.Glob == "" {
		return c, nil
	}
	glob, err := config.ParsePattern(sel.Glob)
	if err == nil {
		err = c.glob.Add([]string{glob}, anchors)
	}
	if err != nil {
		return nil, failure.Invalid(`a glob looks like "*.pdf" or "docs/**/*.md"`, `"glob": %v`, err)
	}
	return c, nil
}

func (c *conditions) check() error {
	kinds := []media.Kind{"", media.Image, media.Video, media.Audio, media.Document, media.Archive, media.Code, media.Other}
	isAboutFiles := c.Kind != "" || c.MinSize != 0 || c.MaxSize != 0 || c.Contains != "" || c.Duplicate
	switch {
	case !slices.Contains([]string{"file", "dir", "link"}, c.Type):
		return failure.Invalid("give file, dir or link", "%q is not a type", c.Type)
	case !slices.Contains(kinds, media.Kind(c.Kind)):
		return failure.Invalid(`give image, video, audio, document, archive, code or other; for one extension, use a glob such as "*.pdf"`, "%q is not a kind", c.Kind)
	case isAboutFiles && c.Type != "file":
		return failure.Invalid(`leave them out, or give "file" as the type`, "kind, sizes, contains and duplicate select files, and this selects the type %s", c.Type)
	case c.Empty && c.Type == "link":
		return failure.Invalid("give dir or file as the type", "a link cannot be empty")
	case c.MinSize < 0 || c.MaxSize < 0 || c.MaxSize > 0 && c.MinSize > c.MaxSize:
		return failure.Invalid("correct min_size or max_size", "no file has between %d and %d bytes", c.MinSize, c.MaxSize)
	case !c.Before.IsZero() && !c.After.Before(c.Before):
		return failure.Invalid(`"after" is the earlier date and "before" the later`, "no date is both before %s and after %s", c.Before.Format(time.DateTime), c.After.Format(time.DateTime))
	case len(c.Contains) > maxContains:
		return failure.New(model.CodeTooLarge, "search for a part of it", `"contains" is over %s`, words.Size(maxContains))
	case len(c.Glob) > maxGlob:
		return failure.New(model.CodeTooLarge, "use several selectors", `"glob" is over %s`, words.Size(maxGlob))
	}
	return nil
}

// globNames reports whether the glob matches the entry itself, whatever it does to the directories above.
func (c *conditions) globNames(dir, name string) bool {
	if c.glob.HasPaths() {
		return c.glob.MatchPath(pattern.Fold(paths.Join(dir, name))) != ""
	}
	return c.Glob == "" || c.glob.MatchName(pattern.Fold(name)) != ""
}

func (c *conditions) fitsTypeAndKind(name string, mode fs.FileMode) bool {
	return fsys.TypeName(mode) == c.Type && (c.Kind == "" || media.KindOf(name) == media.Kind(c.Kind))
}

func (c *conditions) fitsSize(size int64) bool {
	if c.Empty && c.Type == "file" && size > 0 {
		return false
	}
	return size >= c.MinSize && (c.MaxSize == 0 || size <= c.MaxSize)
}

func (c *conditions) fitsDate(date time.Time) bool {
	return (c.Before.IsZero() || date.Before(c.Before)) && !date.Before(c.After)
}
