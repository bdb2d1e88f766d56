package shell

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Listing a tar archive means reading it all. Beyond this it counts as unknown.
const maxArchiveBytes = 64 << 20

func untar(c *call) {
	o := c.getoptOf("x|extract|get c|create r|append u|update delete f|file= C|directory= k|keep-old-files|skip-old-files O|to-stdout "+
		"remove-files strip-components= transform|xform= one-top-level? P|absolute-names exclude= T|files-from= X= I= b= H=", dashed(c.args))
	archive := o.value("f")
	switch {
	case archive == "" || archive == "-":
	case o.has("c", "delete"):
		c.write(archive)
	case o.has("r", "u"):
		c.append(archive)
	}
	file, _ := c.lookup(archive, true)
	for _, dir := range o.values("C") {
		if dir == "" {
			return // tar fails
		}
		c.chdir(dir)
	}
	if o.has("remove-files") {
		c.deleteTrees(o.operands...)
		if o.has("T") {
			c.deleteTrees(unknown)
		}
	}
	if !o.has("x") || o.has("k", "O") {
		return
	}
	strip, err := strconv.Atoi(o.value("strip-components"))
	if o.has("transform", "one-top-level", "P") || o.has("strip-components") && err != nil {
		file = operand{}
	}
	c.extract(file, listTar, func(member string) string {
		if !selected(member, o.operands) {
			return ""
		}
		parts := strings.Split(member, "/")
		return strings.Join(parts[min(max(strip, 0), len(parts)):], "/")
	})
}

// dashed turns tar's old form, "xzf a.tgz", into ordinary options.
func dashed(args []string) (out []string) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	rest := args[1:]
	for _, letter := range args[0] {
		out = append(out, "-"+string(letter))
		if strings.ContainsRune("fCTXIbH", letter) && len(rest) > 0 {
			out = append(out, rest[0])
			rest = rest[1:]
		}
	}
	return append(out, rest...)
}

// selected reports whether a member may be among those asked for.
func selected(member string, wanted []string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(name string) bool {
		return !known(name) || strings.ContainsAny(name, "*?[") || strings.HasPrefix(path.Clean(member), path.Clean(name))
	})
}

func unzip(c *call) {
	o := c.getopt("o d= P= j")
	// Without -o it asks first, and with no terminal to answer it skips.
	if !o.has("o") || len(o.operands) == 0 {
		return
	}
	file, _ := c.lookup(o.operands[0], true)
	c.chdir(o.value("d"))
	c.extract(file, listZip, func(member string) string {
		if o.has("j") && !strings.HasSuffix(member, "/") {
			return path.Base(member)
		}
		return member
	})
}

func zipUp(c *call) {
	o := c.getopt("m|move d|delete FS|filesync")
	if len(o.operands) == 0 {
		return
	}
	if o.has("d") {
		c.write(o.operands[0])
	} else if o.operands[0] != "-" {
		c.append(o.operands[0])
	}
	if o.has("m") {
		c.deleteTrees(o.from(1)...)
	}
}

// extract unpacks an archive into the call's directory. If its members cannot
// be listed, anything there may be overwritten.
func (c *call) extract(archive operand, list func(string) ([]string, error), rename func(string) string) {
	dir, ok := c.target(".", true)
	if !ok {
		return
	}
	if archive.node == nil || archive.kind != regular || len(c.entries(dir.node)) == 0 {
		c.writeBelow(dir)
		return
	}
	members, err := list(archive.origin)
	if err != nil {
		c.writeBelow(dir)
		return
	}
	for _, member := range members {
		name := strings.TrimLeft(rename(member), "/")
		if to, ok := c.lookup(name, false); ok && strings.HasSuffix(name, "/") {
			c.makeDir(to)
		} else if ok {
			c.replace(to)
		}
	}
}

func listTar(name string) (members []string, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffered := bufio.NewReader(file)
	var data io.Reader = buffered
	limit := int64(maxArchiveBytes)
	switch magic, _ := buffered.Peek(3); {
	case strings.HasPrefix(string(magic), "\x1f\x8b"):
		if data, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	case string(magic) == "BZh":
		data = bzip2.NewReader(buffered)
		limit /= 8 // it is that much slower
	}
	limited := &io.LimitedReader{R: data, N: limit}
	for archive := tar.NewReader(limited); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) && limited.N > 0 {
			return members, nil
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeXGlobalHeader {
			members = append(members, header.Name)
		}
	}
}

func listZip(name string) (members []string, err error) {
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	for _, file := range archive.File {
		members = append(members, file.Name)
	}
	return members, nil
}
