package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/filegov/filegov/internal/text/words"
)

var (
	topKeys     = []string{"roots", "protect", "unprotect", "contains_protected", "scratch", "approval", "expire", "grant", "keep", "notify", "checkpoint", "checkpoint_size", "keep_size", "rules", "commands", "telegram", "slack", "webhooks"}
	projectKeys = []string{"protect", "approval", "rules", "commands"}
	ruleKeys    = []string{"decision", "ops", "paths", "agents", "max_size", "made_by_run", "ignored"}
	commandKeys = []string{"match", "decision"}
)

// A document is a valid config: its text, its syntax and its meaning.
type document struct {
	source
	top *node
	File
}

func (s source) parse() (document, error) {
	top, err := s.tree()
	if err != nil {
		return document{}, err
	}
	d := decoder{source: s}
	file := d.file(top)
	if d.err != nil {
		return document{}, d.err
	}
	return document{s, top, file}, nil
}

// A decoder gives a tree its meaning, and keeps the first fault that it finds.
type decoder struct {
	source
	err error
}

func (d *decoder) fail(at *node, message, hint string) {
	if d.err == nil {
		d.err = d.fault(at, message, hint)
	}
}

func (d *decoder) file(top *node) File {
	var f File
	known := topKeys
	if d.project {
		known = projectKeys
	}
	for _, n := range d.settings(gather(top, "telegram", "slack"), known) {
		switch n.key {
		case "roots":
			f.Roots = list(d, n, parseRoot)
		case "protect":
			f.Protect = list(d, n, ParsePattern)
		case "unprotect":
			f.Unprotect = list(d, n, ParsePattern)
		case "scratch":
			f.Scratch = list(d, n, ParsePattern)
		case "contains_protected":
			f.AskContainsProtected = scalar(d, n, parseContainsProtected)
		case "approval":
			f.Approval = scalar(d, n, ParseStrategy)
			d.forbidInProject(n, f.Approval == StrategyApprove, `approval = "approve"`)
		case "expire":
			f.Expire = scalar(d, n, parsePeriod)
		case "grant":
			f.Grant = scalar(d, n, parsePeriod)
		case "keep":
			f.Keep = scalar(d, n, parseKeep)
		case "checkpoint":
			f.Checkpoint = list(d, n, parseRoot)
		case "checkpoint_size":
			f.CheckpointSize = d.size(n)
		case "keep_size":
			f.KeepSize = d.size(n)
		case "notify":
			f.Notify = list(d, n, parseArgument)
			if len(f.Notify) > 0 {
				f.Notify[0] = scalar(d, n.children[0], parseProgram)
			}
		case "rules":
			f.Rules = tables(d, n, d.rule)
		case "commands":
			f.Commands = tables(d, n, d.command)
		case "telegram":
			f.Telegram = d.telegram(n)
		case "slack":
			f.Slack = d.slack(n)
		case "webhooks":
			f.Webhooks = d.webhooks(n)
		}
	}
	return f
}

func (d *decoder) rule(table *node) Rule {
	r := Rule{Line: d.line(table.start)}
	for _, n := range d.settings(table, ruleKeys) {
		switch n.key {
		case "decision":
			r.Decision = d.decision(n)
		case "ops":
			r.Ops = d.condition(n, parseOp)
		case "paths":
			r.Paths = d.condition(n, ParsePattern)
		case "agents":
			r.Agents = d.condition(n, parseWord)
		case "max_size":
			r.MaxSize = d.size(n)
		case "made_by_run":
			r.MadeByRun = d.flag(n)
		case "ignored":
			r.Ignored = d.flag(n)
		}
	}
	d.require(table, "decision", `add decision = "ask", "deny" or "allow"`)
	return r
}

func (d *decoder) command(table *node) CommandRule {
	r := CommandRule{Line: d.line(table.start)}
	for _, n := range d.settings(table, commandKeys) {
		switch {
		case n.key == "decision":
			r.Decision = d.decision(n)
		case n.kind == unstable.Array && len(n.children) > 0:
			r.Match = list(d, n, parseWord)
		default:
			r.Match = scalar(d, n, parseMatch)
		}
	}
	d.require(table, "match", `add the command's first words, as in match = "git push"`)
	d.require(table, "decision", `add decision = "ask", "deny" or "allow"`)
	return r
}

// settings returns the children of table up to the first unknown or repeated key.
func (d *decoder) settings(table *node, known []string) []*node {
	for i, n := range table.children {
		switch first := table.child(n.key); {
		case first != n:
			d.fail(n, fmt.Sprintf("%s is already set on line %d", n.key, d.line(first.start)), "merge the two, or remove one")
		case slices.Contains(known, n.key):
			continue
		case d.project && slices.Contains(topKeys, n.key) && !slices.Contains(projectKeys, n.key):
			d.forbidInProject(n, true, n.key)
		case slices.Contains(topKeys, n.key):
			d.fail(n, fmt.Sprintf("%s is not a key of %s", n.key, header(table)), "move it above the first line in brackets, such as [[rules]]")
		case table.key == "" && (slices.Contains(ruleKeys, n.key) || slices.Contains(commandKeys, n.key)):
			d.fail(n, n.key+" is outside any rule", "put it below a [[rules]] or [[commands]] line")
		default:
			d.fail(n, unknown("key", n.key, known), "correct or remove it")
		}
		return table.children[:i]
	}
	return table.children
}

func (d *decoder) require(table *node, key, hint string) {
	if table.child(key) == nil {
		d.fail(table, fmt.Sprintf("this %s has no %s", header(table), key), hint)
	}
}

func header(table *node) string {
	if table.key == "telegram" || table.key == "slack" {
		return "[" + table.key + "]"
	}
	return "[[" + table.key + "]]"
}

func (d *decoder) forbidInProject(n *node, loosens bool, what string) {
	if d.project && loosens {
		d.fail(n, fmt.Sprintf("%s loosens or overrides your config, and %s may only tighten it", what, ProjectFile),
			"remove it, or move it to your own config.toml")
	}
}

func (d *decoder) decision(n *node) Decision {
	decision := scalar(d, n, parseDecision)
	d.forbidInProject(n, decision == Allow, `decision = "allow"`)
	return decision
}

// condition refuses an empty list, which reads as "nothing" but would match everything.
func (d *decoder) condition(n *node, parse func(string) (string, error)) []string {
	items := list(d, n, parse)
	if len(items) == 0 {
		d.fail(n, n.key+" is an empty list", "name at least one, or leave the key out to match all")
	}
	return items
}

// flag refuses false, which reads as "only if it is not" but would match everything.
func (d *decoder) flag(n *node) bool {
	switch {
	case n.kind != unstable.Bool:
		d.wrongType(n, "true, without quotes")
	case n.text != "true":
		d.fail(n, n.key+" can only be true", "leave the key out to match all")
	}
	return true
}

func (d *decoder) size(n *node) int64 {
	if n.kind == unstable.Integer {
		bytes := *n
		bytes.kind = unstable.String
		if count, err := strconv.ParseInt(n.text, 0, 64); err == nil {
			bytes.text = strconv.FormatInt(count, 10)
		}
		n = &bytes
	}
	return scalar(d, n, words.ParseSize)
}

func (d *decoder) wrongType(n *node, want string) {
	got := "a date or time"
	switch n.kind {
	case unstable.String:
		got = "a string"
	case unstable.Integer, unstable.Float:
		got = "a number"
	case unstable.Bool:
		got = n.text
	case unstable.Array:
		got = "a list"
	case unstable.Table, unstable.ArrayTable, unstable.InlineTable:
		got = "a table"
	}
	d.fail(n, fmt.Sprintf("%s: expected %s, found %s", n.key, want, got), "write it as in "+example(n.key))
}

func example(key string) string {
	switch key {
	case "rules", "commands":
		return "[[" + key + "]], on a line of its own above each rule"
	case "expire", "grant", "keep":
		return key + ` = "24h"`
	case "approval":
		return key + ` = "park"`
	case "decision", "contains_protected":
		return key + ` = "ask"`
	case "max_size", "checkpoint_size", "keep_size":
		return key + ` = "1 MiB"`
	case "made_by_run", "ignored":
		return key + " = true"
	case "match":
		return key + ` = "git push"`
	}
	return cmp.Or(channelExample(key), key+` = ["first", "second"]`)
}

func scalar[T any](d *decoder, n *node, parse func(string) (T, error)) (v T) {
	if n.kind != unstable.String {
		d.wrongType(n, "a quoted string")
		return v
	}
	v, err := parse(n.text)
	if err != nil {
		d.fail(n, fmt.Sprintf("%s: %v", n.key, err), "correct the value")
	}
	return v
}

func list(d *decoder, n *node, parse func(string) (string, error)) []string {
	if n.kind != unstable.Array {
		d.wrongType(n, "a list")
		return nil
	}
	var items []string
	for _, item := range n.children {
		items = append(items, scalar(d, item, parse))
	}
	return items
}

func tables[T any](d *decoder, n *node, decode func(*node) T) []T {
	if n.kind != unstable.ArrayTable && n.kind != unstable.Array {
		d.wrongType(n, "[["+n.key+"]]")
		return nil
	}
	var all []T
	for _, table := range n.children {
		if table.kind != unstable.Table && table.kind != unstable.InlineTable {
			d.wrongType(table, "[["+n.key+"]]")
			return nil
		}
		all = append(all, decode(table))
	}
	return all
}
