package shell

import "slices"

// programFor is the table of programs that change files or the shell. It is a
// switch so that it costs nothing at start. Any other program passes.
func programFor(name string) program {
	switch name {
	case "rm":
		return rm
	case "rmdir":
		return rmdir
	case "unlink":
		return unlink
	case "mv":
		return mv
	case "cp":
		return cp
	case "install":
		return install
	case "ln":
		return ln
	case "rsync":
		return rsync
	case "scp":
		return scp
	case "find":
		return find
	case "fd", "fdfind":
		return fd
	case "git":
		return git
	case "files":
		return files
	case "tar", "bsdtar":
		return untar
	case "unzip":
		return unzip
	case "zip":
		return zipUp
	case "mktemp":
		return mktemp
	case "sed":
		return sed
	case "awk", "gawk":
		return awk
	case "curl":
		return curl
	case "wget":
		return wget
	case "apply_patch", "applypatch":
		return applyPatch
	case "dd":
		return dd
	case "shred":
		return shred
	case "mkdir":
		return mkdir
	case "gzip", "pigz", "gunzip", "unpigz":
		return compressor(".gz", false)
	case "bzip2", "bunzip2":
		return compressor(".bz2", false)
	case "xz", "unxz":
		return compressor(".xz", false)
	case "zstd", "unzstd":
		return compressor(".zst", true)
	case "rimraf", "del-cli", "trash":
		return rimraf
	case "rename", "prename", "file-rename", "perl-rename":
		return rename
	case "npm", "pnpm", "yarn", "bun":
		return nodeLauncher
	case "uv", "poetry", "pipenv", "pdm", "conda", "mamba", "micromamba":
		return launcher("run", pythonOptions)
	case "bundle":
		return launcher("exec", "gemfile=")
	case "trash-put":
		return func(c *call) { c.deleteTrees(c.getopt("").operands...) }
	case "tee", "sponge":
		return func(c *call) {
			if o := c.getopt("a|append"); o.has("a") {
				c.append(o.operands...)
			} else {
				c.write(o.operands...)
			}
		}
	case "perl", "ruby":
		return func(c *call) {
			if o := c.getopt("+i? e|E= I= M? m? F? x? C? d? D? V? r="); o.has("i") {
				c.rewrite(afterScript(o, "e"), o.value("i"), false)
			}
		}
	case "yq":
		return func(c *call) {
			if o := c.getopt("i|inplace|in-place o|output-format= p|input-format= I|indent="); o.has("i") {
				o.operands = slices.DeleteFunc(o.operands, func(s string) bool { return s == "e" || s == "eval" })
				c.rewrite(o.from(min(1, max(len(o.operands)-1, 0))), "", false)
			}
		}
	case "patch":
		return func(c *call) {
			o := c.getopt("o|output= i|input= p|strip= d|directory= r|reject-file= F|fuzz= z|suffix= B|prefix= D|ifdef= dry-run")
			c.chdir(o.value("d"))
			switch {
			case o.has("dry-run"):
			case o.has("o"):
				c.output(o.value("o"))
			case len(o.operands) > 0:
				c.rewrite(o.operands[:1], "", false)
			}
		}
	case "truncate":
		return func(c *call) { c.write(c.getopt("s|size= r|reference=").operands...) }
	case "sort":
		return func(c *call) {
			c.write(c.getopt("o|output= k|key= t|field-separator= T= S=").values("o")...)
		}
	case "shuf", "iconv", "pandoc":
		return func(c *call) { c.output(c.getopt("o|output= f= t= n= i=").values("o")...) }
	case "uniq":
		return func(c *call) { c.output(c.getopt("f|skip-fields= s|skip-chars= w|check-chars=").from(1)...) }
	case "touch":
		return func(c *call) {
			o := c.getopt("c|no-create d|date= r|reference= t=")
			c.change(Effect{Kind: Metadata}, !o.has("c"), o.operands...)
		}
	case "chmod", "chown", "chgrp":
		return func(c *call) {
			// A mode such as -x reads as an option, and others name no file.
			o := c.getopt("R|recursive reference=")
			c.change(Effect{Kind: Metadata, Recursive: o.has("R")}, false, o.operands...)
		}
	}
	if builtin := builtinFor(name); builtin != nil {
		return builtin
	}
	return wrapperFor(name)
}

// plannable reports whether a plan can stand in for a program.
func plannable(name string) bool {
	switch name {
	case "rm", "rmdir", "unlink", "mv", "cd", "true", ":", "command", "env", "sh", "bash":
		return true
	}
	return false
}
