package connect

import (
	"slices"
	"time"

	"github.com/filegov/filegov/internal/hook/host"
)

// everyTool is the matcher of our hooks.
const everyTool = ".*"

// A registration is one of our hooks in a settings file.
type registration struct {
	trigger      host.Trigger
	binary       string
	matcher      string
	entry, group string // JSON pointers; group is empty in a layout that has none
	// The host does not wait for a hook that is async, nor for longer than a timeout that is set.
	async   bool
	timeout time.Duration
}

func (r registration) takesEveryTool() bool {
	return slices.Contains([]string{everyTool, "*", ""}, r.matcher)
}

// addHooks registers the hook for each of h's triggers.
func addHooks(h host.Host, opts Options) (transform, error) {
	if h.Settings.Layout == host.LayoutPlugin {
		return addPlugin(opts), nil
	}
	command, err := hookCommand(h, opts)
	return editJSON(func(f *jsonFile) {
		if h.Settings.Layout != host.LayoutGroups && f.find("/version") == nil {
			f.set("/version", 1)
		}
		for _, trigger := range h.Triggers {
			addHook(f, h, trigger, command)
		}
	}), err
}

func removeHooks(h host.Host) transform {
	if h.Settings.Layout == host.LayoutPlugin {
		return removePlugin
	}
	return editJSON(func(f *jsonFile) {
		for _, trigger := range h.Triggers {
			found := findHooks(f, h, trigger)
			if len(found) == 0 {
				continue
			}
			dropHooks(f, found)
			f.prune("/hooks/" + trigger.Name)
			if slices.Equal(f.keys("/"), []string{"version"}) {
				f.remove("/version")
			}
		}
	})
}

// readHooks returns our hooks in the file at path.
func readHooks(h host.Host, path string) ([]registration, error) {
	return inspect(path, func(content []byte) (found []registration, err error) {
		if h.Settings.Layout == host.LayoutPlugin {
			return hooksInPlugin(h, content), nil
		}
		_, err = editJSON(func(f *jsonFile) {
			for _, trigger := range h.Triggers {
				found = append(found, findHooks(f, h, trigger)...)
			}
		})(content)
		return found, err
	})
}

func findHooks(f *jsonFile, h host.Host, trigger host.Trigger) (found []registration) {
	if !slices.Contains(f.keys("/hooks"), trigger.Name) {
		return nil
	}
	for _, item := range f.items("/hooks/" + trigger.Name) {
		entries := []string{item}
		group := ""
		if h.Settings.Layout == host.LayoutGroups {
			entries = f.items(item + "/hooks")
			group = item
		}
		for _, entry := range entries {
			if binary, ok := hookBinary(f.text(entry+"/"+commandKey(h)), h); ok {
				found = append(found, registration{
					trigger: trigger, binary: binary, matcher: f.text(item + "/matcher"), entry: entry, group: group,
					async:   f.isTrue(entry + "/async"),
					timeout: time.Duration(f.number(entry+"/"+timeoutKey(h)) * float64(h.Settings.TimeoutUnit)),
				})
			}
		}
	}
	return found
}

func commandKey(h host.Host) string {
	if h.Settings.Layout == host.LayoutCopilot {
		return "bash"
	}
	return "command"
}

func timeoutKey(h host.Host) string {
	if h.Settings.Layout == host.LayoutCopilot {
		return "timeoutSec"
	}
	return "timeout"
}

// addHook leaves one hook of ours for the trigger. One that is there keeps any
// keys that the user gave it, unless they keep it from doing its job.
func addHook(f *jsonFile, h host.Host, trigger host.Trigger, command string) {
	found := findHooks(f, h, trigger)
	// A group that is shared with other hooks cannot take our matcher.
	if len(found) != 1 || found[0].group != "" && len(f.items(found[0].group+"/hooks")) != 1 {
		dropHooks(f, found)
		found = []registration{newEntry(f, h, trigger)}
	}
	entry := found[0].entry
	group := found[0].group
	if group == "" {
		f.remove(entry + "/matcher")
	} else if hasTool(trigger) {
		f.set(group+"/matcher", everyTool)
	}
	if h.Settings.Layout != host.LayoutCursor {
		f.set(entry+"/type", "command")
	}
	tail := failLoudly
	if trigger.Moment == host.Before {
		tail = failClosed
	}
	if found[0].async {
		f.remove(entry + "/async")
	}
	f.set(entry+"/"+commandKey(h), command+tail)
	f.set(entry+"/"+timeoutKey(h), int64(HookTimeout/h.Settings.TimeoutUnit))
	if h.Settings.OnFailure && trigger.Moment == host.Before {
		f.set(entry+"/onFailure", "block")
	}
}

// newEntry appends an empty hook.
func newEntry(f *jsonFile, h host.Host, trigger host.Trigger) registration {
	item := f.push("/hooks/"+trigger.Name, struct{}{})
	if h.Settings.Layout != host.LayoutGroups {
		return registration{entry: item}
	}
	if hasTool(trigger) {
		f.set(item+"/matcher", everyTool) // first, where people look for it
	}
	return registration{group: item, entry: f.push(item+"/hooks", struct{}{})}
}

func hasTool(trigger host.Trigger) bool {
	return trigger.Moment == host.Before || trigger.Moment == host.After
}

// dropHooks goes backwards, since a removal renumbers what follows it.
func dropHooks(f *jsonFile, found []registration) {
	for _, r := range slices.Backward(found) {
		f.remove(r.entry)
		if r.group != "" && len(f.items(r.group+"/hooks")) == 0 {
			f.remove(r.group)
		}
	}
}
