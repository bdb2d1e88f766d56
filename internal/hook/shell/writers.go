package shell

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// afterScript returns the operands of a program whose first operand is its
// script, unless one of the options gave that.
func afterScript(o options, scriptOptions ...string) []string {
	if o.has(scriptOptions...) {
		return o.operands
	}
	return o.from(1)
}

func sed(c *call) {
	args := slices.Clone(c.args)
	// BSD sed takes the suffix as an argument of its own.
	if i := slices.Index(args, "-i"); i >= 0 && i+1 < len(args) && (args[i+1] == "" || args[i+1] == ".bak") {
		args = slices.Replace(args, i, i+2, "-i"+args[i+1])
	}
	o := c.getoptOf("i|I|in-place? e|expression= f|file= l|line-length= follow-symlinks", args)
	if o.has("i") {
		c.rewrite(afterScript(o, "e", "f"), o.value("i"), o.has("follow-symlinks"))
	}
}

func awk(c *call) {
	o := c.getopt("+i|include= f|file= e|source= v|assign= F|field-separator=")
	if !slices.ContainsFunc(o.values("i"), func(lib string) bool { return strings.HasPrefix(path.Base(lib), "inplace") }) {
		return
	}
	c.rewrite(afterScript(o, "f", "e"), "", false)
}

func curl(c *call) {
	o := c.getopt("o|output= O|remote-name|remote-name-all output-dir= D|dump-header= c|cookie-jar= no-clobber url= " +
		"H|header= d|data|data-raw|data-binary|data-urlencode|json= X|request= u|user= F|form= A|user-agent= " +
		"e|referer= b|cookie= w|write-out= m|max-time= T|upload-file= x|proxy= K|config= r|range= C= E= connect-timeout= retry=")
	c.output(o.values("D", "c")...)
	if o.has("no-clobber") {
		return
	}
	c.chdir(o.value("output-dir"))
	c.output(o.values("o")...)
	if o.has("O") {
		for _, address := range slices.Concat(o.operands, o.values("url")) {
			c.download(strings.TrimRight(urlPath(address), "/"), "curl_response")
		}
	}
}

func wget(c *call) {
	o := c.getopt("O|output-document= o|output-file= a|append-output= N|timestamping P|directory-prefix= default-page= U= T= t= e= i= n=")
	c.output(o.values("O", "o")...)
	c.append(o.values("a")...)
	// Without -N it numbers the new file instead.
	if o.has("N") && !o.has("O") {
		c.chdir(o.value("P"))
		for _, address := range o.operands {
			c.download(urlPath(address), cmp.Or(o.value("default-page"), "index.html"))
		}
	}
}

// download writes the file that remote ends in, or unnamed if it ends in none.
func (c *call) download(remote, unnamed string) {
	_, name := path.Split(remote)
	c.write(cmp.Or(name, unnamed))
}

func urlPath(address string) string {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	if parsed, err := url.Parse(address); err == nil && known(address) {
		return parsed.EscapedPath()
	}
	return address
}

func dd(c *call) {
	appends := slices.Contains(c.args, "oflag=append") && slices.Contains(c.args, "conv=notrunc")
	for _, arg := range c.args {
		if name, ok := strings.CutPrefix(arg, "of="); ok && appends {
			c.append(name)
		} else if ok {
			c.write(name)
		}
	}
}

func shred(c *call) {
	o := c.getopt("u remove? n|iterations= s|size= random-source=")
	for _, name := range o.operands {
		if file, ok := c.target(name, true); ok && file.exists() {
			c.writeTo(file)
		}
	}
	if o.has("u", "remove") {
		c.discard(o.operands...)
	}
}

func mkdir(c *call) {
	o := c.getopt("p|parents m|mode= v|verbose")
	sure := !o.strange
	for _, name := range o.operands {
		dir, ok := c.lookup(name, false)
		if !ok {
			sure = false
			continue
		}
		missing := []*node{}
		base := dir.node
		for ; !base.exists(); base = base.parent {
			missing = append(missing, base)
		}
		c.makeDir(dir)
		if !base.surelyDir() || !o.has("p") && len(missing) != 1 {
			sure = false
		}
		for _, made := range missing {
			c.disk.assure(made)
		}
	}
	if sure {
		c.finish(outcome{ok: c.state.after(c.disk.changes)})
	}
}

// compressor describes a program that swaps a file for one with or without a suffix.
func compressor(suffix string, keeps bool) program {
	return func(c *call) {
		o := c.getopt("d|decompress|uncompress k|keep c|stdout|to-stdout t|test l|list f|force r|recursive S|suffix= T|threads= o= rm")
		if o.has("c", "t", "l") {
			return
		}
		suffix := suffix // -S holds for this call only
		if o.has("S") {
			suffix = o.value("S")
		}
		expands := o.has("d") || strings.Contains(c.name, "un")
		convert := func(from operand) {
			name, compressed := strings.CutSuffix(from.named, suffix)
			if base, ok := strings.CutSuffix(from.named, ".t"+strings.TrimPrefix(suffix, ".")); ok {
				name = base + ".tar"
				compressed = true
			}
			if from.kind == directory || !from.exists() || expands && !compressed {
				return
			}
			if !expands {
				name = from.named + suffix
			}
			if o.has("o") {
				name = o.value("o")
			}
			to, ok := c.target(name, false)
			if !ok || to.exists() && !o.has("f") {
				return
			}
			c.replace(to)
			if o.has("rm") || !keeps && !o.has("k") {
				c.delete(from, false)
			}
		}
		for _, name := range o.operands {
			from, ok := c.target(name, false)
			if ok && expands && !from.exists() {
				from, ok = c.target(name+suffix, false)
			}
			if ok && o.has("r") {
				c.walk(from, convert)
			} else if ok {
				convert(from)
			}
		}
	}
}
