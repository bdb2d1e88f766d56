package shell

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/pattern"
)

// test reads one of find's tests or options. One that we do not know may hold.
func (f *finder) test(word string) predicate {
	switch word {
	case "-a", "-and", "-true", "-xdev", "-mount", "-noleaf", "-nowarn", "-ignore_readdir_race":
		return always(yes)
	case "-false":
		return always(no)
	case "-depth", "-d":
		f.childrenFirst = true
		return always(yes)
	case "-follow":
		f.follows = true
		return always(yes)
	case "-maxdepth":
		return depthLimit(&f.maxDepth, f.next())
	case "-mindepth":
		return depthLimit(&f.minDepth, f.next())
	case "-name", "-iname":
		return matching(f.next(), word == "-iname", func(file *found) string { return path.Base(file.shown) })
	case "-path", "-wholename", "-ipath", "-iwholename":
		return matching(f.next(), word[1] == 'i', func(file *found) string { return file.shown })
	case "-regex", "-iregex":
		return f.matchingRegex(f.next(), word == "-iregex")
	case "-regextype":
		f.extendedRegex = slices.Contains([]string{"posix-extended", "posix-egrep", "egrep"}, f.next())
		f.basicRegex = !f.extendedRegex
		return always(yes)
	case "-type", "-xtype":
		return f.ofType(f.next(), word == "-xtype")
	case "-empty":
		size := measuring("0", func(info fs.FileInfo) int64 { return info.Size() })
		return func(file *found, sure bool) truth {
			if file.kind == directory {
				return truthOf(len(f.entries(file.node)) == 0)
			}
			return size(file, sure)
		}
	case "-size":
		return sized(f.next())
	case "-newermt":
		return f.newerThan(f.date(f.next()))
	case "-newer", "-newermm":
		return f.newerThan(f.modified(f.next()))
	case "-mtime", "-mmin":
		if slices.Contains(f.args, "-daystart") {
			f.next()
			return always(maybe)
		}
		return measuring(f.next(), func(info fs.FileInfo) int64 {
			if word == "-mmin" {
				return int64(time.Since(info.ModTime())/time.Minute) + 1
			}
			return int64(time.Since(info.ModTime()) / (24 * time.Hour))
		})
	}
	// The value of any other test reads as one more test that may hold.
	return always(maybe)
}

// date reads the plain forms of a local time. It returns zero for any other.
func (f *finder) date(text string) time.Time {
	if _, otherZone := f.state.vars["TZ"]; !otherZone {
		for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", time.RFC3339} {
			if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
				return t
			}
		}
	}
	return time.Time{}
}

// modified returns a file's time, or zero if an earlier step may have changed it.
func (f *finder) modified(name string) time.Time {
	if file, ok := f.lookup(name, false); ok && !f.unseen && !file.copied && file.kind != symlink {
		if info, err := file.Info(); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}

func (f *finder) newerThan(limit time.Time) predicate {
	return func(file *found, _ bool) truth {
		info, err := file.Info()
		if limit.IsZero() || err != nil || file.copied || file.kind == symlink {
			return maybe
		}
		newer := info.ModTime().After(limit)
		if !newer && f.unseen && time.Now().After(limit) { // an earlier step may have written it
			return maybe
		}
		return truthOf(newer)
	}
}

func depthLimit(limit *int, value string) predicate {
	if n, err := strconv.Atoi(value); err == nil {
		*limit = n
	}
	return always(yes)
}

func matching(glob string, fold bool, subject func(*found) string) predicate {
	mode := pattern.EntireString
	if fold {
		mode |= pattern.NoGlobCase
	}
	expr, err := pattern.Regexp(glob, mode)
	if err != nil || !known(glob) {
		return always(maybe)
	}
	matcher, err := regexp.Compile(expr)
	if err != nil {
		return always(maybe)
	}
	return func(file *found, _ bool) truth { return truthOf(matcher.MatchString(subject(file))) }
}

// matchingRegex understands groups, alternatives and the syntax that all of find's
// dialects share. Any other expression may match.
func (f *finder) matchingRegex(expr string, fold bool) predicate {
	plain, beyond := strings.ReplaceAll(expr, `\.`, ""), `\(){}|+?`
	switch {
	case f.extendedRegex:
		beyond = `\{}?`
	case !f.basicRegex:
		plain = strings.NewReplacer(`\(`, "", `\|`, "", `\)`, "").Replace(plain)
		expr = strings.NewReplacer(`\(`, "(", `\|`, "|", `\)`, ")").Replace(expr)
	}
	flags := "s"
	if fold {
		flags = "si"
	}
	matcher, err := regexp.Compile("^(?" + flags + ":" + expr + ")$")
	if err != nil || !known(expr) || strings.ContainsAny(plain, beyond) {
		return always(maybe)
	}
	return func(file *found, _ bool) truth { return truthOf(matcher.MatchString(file.shown)) }
}

// ofType is -type, or -xtype if flipped: that follows links exactly when find does not.
func (f *finder) ofType(letters string, flipped bool) predicate {
	return func(file *found, _ bool) truth {
		kind := file.kind
		if f.follows != flipped {
			kind = cmp.Or(f.follow(file.operand).kind, kind)
		}
		if kind == special || !known(letters) {
			return min(maybe, truthOf(strings.Trim(letters, "fdl,") != ""))
		}
		return truthOf(strings.Contains(letters, [...]string{absent: "-", regular: "f", directory: "d", symlink: "l"}[kind]))
	}
}

func sized(value string) predicate {
	unit := int64(512)
	for suffix, bytes := range map[string]int64{"c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30} {
		if strings.HasSuffix(value, suffix) {
			value = strings.TrimSuffix(value, suffix)
			unit = bytes
			break
		}
	}
	return measuring(value, func(info fs.FileInfo) int64 { return (info.Size() + unit - 1) / unit })
}

// measuring compares a number about a file with find's "+n", "-n" or "n".
func measuring(value string, measure func(fs.FileInfo) int64) predicate {
	n, err := strconv.ParseInt(strings.TrimLeft(value, "+-"), 10, 64)
	if err != nil {
		return always(maybe)
	}
	want := map[byte]int{'+': 1, '-': -1}[value[0]]
	return func(file *found, _ bool) truth {
		info, err := file.Info()
		if err != nil || file.copied || file.kind == symlink {
			return maybe
		}
		return truthOf(cmp.Compare(measure(info), n) == want)
	}
}
