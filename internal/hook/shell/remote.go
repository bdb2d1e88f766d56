package shell

import "strings"

// remotePath splits "host:path". What happens on another machine is not governed.
func remotePath(name string) (string, bool) {
	host, rest, ok := strings.Cut(name, ":")
	if !ok || strings.Contains(host, "/") {
		return name, false
	}
	return rest, true
}

func scp(c *call) {
	o := c.getopt("r P= i= o= F= J= c= l= S=")
	if len(o.operands) < 2 {
		return
	}
	if _, remote := remotePath(o.operands[len(o.operands)-1]); remote {
		return
	}
	for i, source := range o.operands {
		if name, remote := remotePath(source); remote {
			if strings.ContainsAny(name, "*?[") {
				name = unknown
			}
			o.operands[i] = unknown + "/" + name
		}
	}
	k := copier{call: c, recursive: o.has("r")}
	c.transfers(options{operands: o.operands}, true, func(source string, to operand) {
		if from, ok := k.source(source, true); ok {
			k.copy(from, to)
		}
	})
}
