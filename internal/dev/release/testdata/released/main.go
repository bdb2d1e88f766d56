// This program uses every name that has been released, with its type, value and
// JSON name. It must keep compiling and exit 0: add to it at each release, and
// change no line of it.
package main

import (
	"log"
	"reflect"
)

func main() {
	useConfine()
	useGovernor()
	usePending()
	useSkills()
	useTrash()
}

// is compiles only if its argument can be used as a T.
func is[T any](T) {}

func constant[T comparable](name string, got, want T) {
	if got != want {
		log.Fatalf("%s is %v, and was released as %v", name, got, want)
	}
}

func inJSON[Struct any](name, want string) {
	owner := reflect.TypeFor[Struct]()
	field, _ := owner.FieldByName(name)
	constant("the JSON name of "+owner.String()+"."+name, field.Tag.Get("json"), want)
}
