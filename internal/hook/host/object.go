package host

import (
	"encoding/json"
	"fmt"
)

// An object is a JSON object that remembers the first fault found in it. It is
// not a struct because encoding/json would let "Command" stand in for "command",
// and we would judge something other than what the host runs.
type object struct {
	members map[string]json.RawMessage
	err     error
}

func (o *object) has(key string) bool {
	raw, ok := o.members[key]
	return ok && string(raw) != "null"
}

func (o *object) fail(key, fault string) {
	if o.err == nil {
		o.err = fmt.Errorf("%q %s", key, fault)
	}
}

func optional[T any](o *object, key string) (value T) {
	if o.has(key) && json.Unmarshal(o.members[key], &value) != nil {
		o.fail(key, "has the wrong type")
	}
	return value
}

func required[T any](o *object, key string) T {
	if !o.has(key) {
		o.fail(key, "is missing")
	}
	return optional[T](o, key)
}

// firstOf returns the first of keys that has a value, or else the first of them.
func (o *object) firstOf(keys ...string) string {
	for _, key := range keys {
		if o.has(key) && string(o.members[key]) != `""` {
			return key
		}
	}
	return keys[0]
}

// child returns the object at key. Anything else reads as an empty one.
func (o *object) child(key string) (child object) {
	_ = json.Unmarshal(o.members[key], &child.members) // what is not an object has no members
	return child
}
