package skills

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/strictjson"
)

// A spec defines a tool. Its params give both the schema that the model sees and
// the arguments that a call may have.
type spec struct {
	name, about string
	params      []param
	readOnly    bool
	run         func(context.Context, arguments) (json.RawMessage, error)
	// show takes the place of run in a tool whose result is more than JSON.
	show func(context.Context, arguments) (Result, error)
}

type param struct {
	name     string
	keywords string // of its JSON schema, without the braces
	about    string // in ASCII, where Go and JSON quote alike
	required bool
}

const (
	aString  = `"type":"string"`
	aBoolean = `"type":"boolean"`
)

func anInteger(least, most int) string {
	return fmt.Sprintf(`"type":"integer","minimum":%d,"maximum":%d`, least, most)
}

func aListOf(fields ...param) string { return `"type":"array","items":` + objectSchema(fields) }

// objectSchema keeps the order of params, which is the order a model writes them in.
func objectSchema(params []param) string {
	var properties, required []string
	for _, p := range params {
		name := strconv.Quote(p.name)
		properties = append(properties, name+":{"+p.keywords+`,"description":`+strconv.Quote(p.about)+"}")
		if p.required {
			required = append(required, name)
		}
	}
	return `{"type":"object","properties":{` + strings.Join(properties, ",") +
		`},"required":[` + strings.Join(required, ",") + `],"additionalProperties":false}`
}

func toolsOf(specs ...spec) Tools {
	tools := make(Tools, len(specs))
	for i, s := range specs {
		tools[i] = Tool{Name: s.name, Description: s.about, InputSchema: json.RawMessage(objectSchema(s.params)), ReadOnly: s.readOnly, Handler: s.handle}
	}
	return tools
}

func (s spec) handle(ctx context.Context, raw json.RawMessage) Result {
	args, err := s.split(raw)
	if err != nil {
		return failure(err)
	}
	var result Result
	if s.show != nil {
		result, err = s.show(ctx, args)
	} else {
		result.JSON, err = s.run(ctx, args)
	}
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Code == governor.CodeInvalid && e.Hint == "" {
		err = invalid(s.usage(), "%s", e.Message)
	}
	if err != nil {
		return failure(err)
	}
	return result
}

// arguments are those of one call, by name.
type arguments map[string]json.RawMessage

// split refuses arguments that the tool does not have, and a key that is given twice at any depth.
func (s spec) split(raw json.RawMessage) (arguments, error) {
	var args arguments
	err := strictjson.Read(bytes.NewReader(raw), &args)
	if mistake, ok := errors.AsType[*strictjson.Error](err); ok && mistake.Pointer != "" {
		return nil, invalid(s.usage(), "%v", mistake)
	} else if err != nil && !errors.Is(err, strictjson.ErrEmpty) {
		return nil, invalid(s.usage(), "the arguments must be one JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.ContainsFunc(s.params, func(p param) bool { return p.name == name }) {
			return nil, invalid(s.usage(), "unknown argument %q", name)
		}
	}
	return args, nil
}

func (s spec) usage() string {
	names := make([]string, len(s.params))
	for i, p := range s.params {
		names[i] = p.name
	}
	return s.name + " takes " + strings.Join(names, ", ")
}

// get decodes the named argument into v, which it leaves alone if that is missing or null.
func get[T any](args arguments, name, want string, v *T) error {
	if raw, ok := args[name]; ok && json.Unmarshal(raw, v) != nil {
		return mustBe(name, want)
	}
	return nil
}

// getInt is get for a whole number in a range. Some model APIs write 5 as 5.0.
func getInt(args arguments, name string, least, most int, v *int) error {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	n := float64(*v)
	if get(args, name, want, &n) != nil || n < float64(least) || n > float64(most) || n != float64(int(n)) {
		return mustBe(name, want)
	}
	*v = int(n)
	return nil
}

func mustBe(name, want string) error {
	return invalid("correct it and call again", "%q must be %s", name, want)
}

func invalid(hint, format string, args ...any) error {
	return &governor.Error{Code: governor.CodeInvalid, Message: fmt.Sprintf(format, args...), Hint: hint}
}
