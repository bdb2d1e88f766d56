package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
)

// printerFor is the table of harmless programs whose output can be worked out.
// It matters when that output names files or is run as a script.
func printerFor(name string) func(*call) string {
	switch name {
	case "echo":
		return echo
	case "date":
		return date
	case "seq":
		return seq
	case "ls":
		return ls
	case "grep", "egrep", "fgrep", "rg":
		return grep
	case "sort":
		return filter("u|unique r|reverse n V f z|zero-terminated")
	case "uniq":
		return filter("d u")
	case "head", "tail":
		return filter("n|lines= 0 1 2 3 4 5 6 7 8 9")
	case "tr":
		return tr
	case "which":
		return func(c *call) string { return which(c.args) }
	case "uuidgen":
		return func(*call) string { return unique + "\n" }
	case "pwd":
		return func(c *call) string {
			if slices.Contains(c.args, "-P") {
				return c.physicalDir(c.state) + "\n"
			}
			return c.state.dir + "\n"
		}
	case "cat":
		return func(c *call) string {
			if len(c.args) > 0 {
				return unknown
			}
			return c.read(c.streams.in)
		}
	case "dirname":
		return ofOnePath(func(_ *call, name string) string {
			dir, _ := path.Split(strings.TrimRight(name, "/"))
			if dir == "" && !path.IsAbs(name) {
				return "."
			}
			return cmp.Or(strings.TrimRight(dir, "/"), "/")
		})
	case "basename":
		return func(c *call) string {
			o := c.getopt("")
			if o.strange || len(o.operands) == 0 || !allKnown(c.args) {
				return unknown
			}
			base := path.Base(o.operands[0])
			return cmp.Or(strings.TrimSuffix(base, strings.Join(o.from(1), "")), base) + "\n"
		}
	case "realpath":
		return ofOnePath(func(c *call, name string) string {
			if o, ok := c.lookup(name, true); ok && o.exists() {
				return o.path()
			}
			return unknown
		})
	case "ssh-agent", "pyenv", "rbenv", "nodenv", "direnv", "fnm", "mise", "opam", "conda", "micromamba", "brew":
		// What these print for eval only sets up the environment.
		return func(c *call) string {
			setup := []string{"init", "virtualenv-init", "env", "export", "hook", "activate", "shell", "shell.bash", "shellenv"}
			if c.name == "ssh-agent" || len(c.args) > 0 && slices.Contains(setup, c.args[0]) {
				return setupScript
			}
			return unknown
		}
	}
	return nil
}

// setupScript stands for output that is safe to give to eval and is otherwise unknown.
const setupScript = unknown + "environment" + unknown

func ofOnePath(answer func(*call, string) string) func(*call) string {
	return func(c *call) string {
		if o := c.getopt(""); !o.strange && len(o.operands) == 1 && known(o.operands[0]) {
			return answer(c, o.operands[0]) + "\n"
		}
		return unknown
	}
}

func echo(c *call) string {
	args, end := c.args, "\n"
	if len(args) > 0 && args[0] == "-n" {
		args = args[1:]
		end = ""
	}
	text := strings.Join(args, " ")
	// Shells disagree on echo's other options and on its escapes.
	if strings.HasPrefix(text, "-") || strings.Contains(text, `\`) {
		return unknown
	}
	return text + end
}

func printf(args []string) string {
	// Only %s is followed: a width could ask for any amount of text.
	if len(args) == 0 || strings.Count(args[0], "%") != strings.Count(args[0], "%s") || len(args[0])*len(args) > maxBytes {
		return unknown
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; ; {
		text, used, err := expand.Format(&expand.Config{}, format, rest)
		if err != nil {
			return unknown
		}
		out.WriteString(text)
		rest = rest[used:]
		if used == 0 || len(rest) == 0 {
			return out.String()
		}
	}
}

// which keeps the program's name, which is all that the tables go by.
func which(args []string) string {
	if len(args) != 1 {
		return unknown
	}
	return unknown + "/" + args[0] + "\n"
}

func date(c *call) string {
	o := c.getopt("u|utc")
	if o.strange || len(o.operands) != 1 || !strings.HasPrefix(o.operands[0], "+") {
		return unknown
	}
	now := time.Now()
	if o.has("u") {
		now = now.UTC()
	}
	text := strings.NewReplacer(
		"%F", now.Format("2006-01-02"), "%Y", now.Format("2006"), "%y", now.Format("06"), "%m", now.Format("01"),
		"%d", now.Format("02"), "%H", now.Format("15"), "%M", now.Format("04"),
		"%S", unique, "%s", unique, "%N", unique, "%T", unique, "%", unknown,
	).Replace(o.operands[0][1:])
	return text + "\n"
}

func seq(c *call) string {
	bounds := append([]string{"1"}, c.args...)
	if len(bounds) < 2 || len(bounds) > 3 {
		return unknown
	}
	first, firstErr := strconv.ParseInt(bounds[len(bounds)-2], 10, 32)
	last, lastErr := strconv.ParseInt(bounds[len(bounds)-1], 10, 32)
	if firstErr != nil || lastErr != nil || last-first > 1000 {
		return unknown
	}
	var out strings.Builder
	for i := first; i <= last; i++ {
		out.WriteString(strconv.FormatInt(i, 10) + "\n")
	}
	return out.String()
}

// ls knows a list of plain files, as in "ls *.tmp". What it finds in a directory comes from a search.
func ls(c *call) string {
	o := getopt("1 A t r S", c.args)
	if o.strange {
		return unknown
	}
	var files strings.Builder
	for _, name := range o.operands {
		file, ok := c.lookup(name, true)
		switch {
		case !ok, file.kind == directory && len(o.operands) > 1:
			return unknown
		case file.kind == directory:
			return searched + "\n" // the names are printed without their directory
		case file.exists():
			files.WriteString(name + "\n")
		}
	}
	c.printLater(func() string {
		if c.filtering || len(o.operands) == 0 || o.has("t", "r", "S") {
			return c.foundIn(o.operands)
		}
		return files.String()
	})
	return ""
}
