package skills_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

// A turn is a model's reply: a call to a tool, or else words for the user.
type turn struct {
	tool string
	args json.RawMessage
	text string
}

// model stands in for a model API, to which you would send the system prompt, each
// tool's Name, Description and InputSchema, and the conversation so far.
func model(_ string, _ skills.Tools, results []skills.Result) turn {
	if len(results) == 0 {
		return turn{tool: "request_delete", args: json.RawMessage(`{"path": "old.log", "reason": "nothing reads it"}`)}
	}
	var last struct{ Status, Summary string }
	if err := json.Unmarshal(results[len(results)-1].JSON, &last); err != nil {
		log.Fatal(err)
	}
	return turn{text: fmt.Sprintf("I asked to %s. The request is %s.", last.Summary, last.Status)}
}

// Hand the tools to a model, and run the calls it makes until it has an answer.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)
	root := filepath.Join(dir, "project")
	check(os.Mkdir(root, 0o755))
	check(os.WriteFile(filepath.Join(root, "old.log"), []byte("noise\n"), 0o644))

	// Leave Home out, and `files review` shows these requests.
	g, err := governor.Open(governor.Options{Roots: []string{root}, Home: filepath.Join(dir, "home")})
	check(err)
	tools := skills.New(g.Agent(governor.Scope{Agent: "assistant"}))
	tools = append(tools, skills.NewReadTools(g.Reader())...)

	var results []skills.Result
	for {
		reply := model(skills.Guide(), tools, results)
		if reply.tool == "" {
			fmt.Println(reply.text)
			break
		}
		results = append(results, tools.Call(context.Background(), reply.tool, reply.args))
	}

	_, err = os.Stat(filepath.Join(root, "old.log"))
	fmt.Println("old.log is still there:", err == nil)
	// Output:
	// I asked to delete old.log (6 B). The request is pending.
	// old.log is still there: true
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
