// Tidy sorts the loose files of a folder by kind, and its photos by date, and weeds out exact copies.
//
//	tidy DIR
//
// It is an agent built on filegov's public API, and changes nothing itself: it
// reads through a governor.Reader and asks through a governor.Agent. On a
// terminal you are asked about its plan; otherwise the plan waits for
// `files approve`. Either way `files undo` takes it back.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/filegov/filegov/governor"
)

const usage = `usage: tidy DIR

Sorts the loose files in DIR into folders by kind, and photos by the date they
were taken. Exact copies go to filegov's trash. A subfolder that holds only
photos and copies is emptied and removed; any other stays as it is.

Nothing changes until you approve, and it can all be undone. It asks even where
your rules would allow the change.
`

func main() {
	args := os.Args[1:]
	switch {
	case slices.Contains(args, "-h") || slices.Contains(args, "--help"):
		fmt.Print(usage)
	case len(args) != 1 || args[0] == "" || strings.HasPrefix(args[0], "-"):
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	default:
		if err := tidy(args[0]); err != nil {
			printError(err)
			os.Exit(1)
		}
	}
}

func tidy(dir string) error {
	// Ctrl-C leaves a question unanswered, and rolls back a plan that is running.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	g, err := open(dir)
	if err != nil {
		return err
	}
	f, err := survey(ctx, g.Reader(), g.Roots()[0])
	if err != nil {
		return err
	}
	printSome(f.notes)

	req, err := request(ctx, g.Agent(governor.Scope{Agent: "tidy"}), f.plan(ctx, g.Reader()))
	switch {
	case errors.Is(err, errNothingToDo):
		fmt.Printf("%q is tidy: there is nothing to do\n", f.path)
	case req.Status == governor.StatusDenied && errors.Is(err, governor.ErrDenied):
		fmt.Println("denied: nothing was changed")
	case err != nil:
		return err
	case req.Status == governor.StatusExecuted:
		fmt.Println("done:", req.Summary())
		printNext("to take it back", "undo", string(req.UndoToken))
	default:
		return showParked(context.WithoutCancel(ctx), g, req)
	}
	return nil
}

// open starts from the user's own settings, so that what they protect stays
// protected and the files command sees the request.
func open(dir string) (*governor.Governor, error) {
	opts, err := governor.LoadOptions()
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(dir) {
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		dir = here + string(filepath.Separator) + dir // Join would take ".." after a link for the link's directory
	}
	opts.Roots = []string{dir}
	opts.Rules = slices.DeleteFunc(opts.Rules, func(r governor.Rule) bool { return r.Decision == governor.Allow })
	if onTerminal() {
		opts.Approver = governor.Interactive(os.Stdin, os.Stdout)
	}
	return governor.Open(opts)
}

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

var errNothingToDo = errors.New("there is nothing to do")

// request asks for ops. A refusal names each operation at fault, such as one
// that the user's rules deny, so it asks again without those.
func request(ctx context.Context, agent *governor.Agent, ops []governor.Op) (governor.Request, error) {
	if len(ops) == 0 {
		return governor.Request{}, errNothingToDo
	}
	req, err := agent.Request(ctx, governor.Plan{Reason: "sort files by kind and photos by date, and remove exact copies", Ops: ops})
	refusal, ok := errors.AsType[*governor.Error](err)
	if !ok || req.ID != "" {
		return req, err
	}
	refused := map[int]string{}
	for _, p := range refusal.Problems {
		refused[p.Op-1] = p.Message
	}
	var rest []governor.Op
	var notes []string
	for i, op := range ops {
		if why, ok := refused[i]; ok {
			notes = append(notes, "left alone: "+why)
		} else {
			rest = append(rest, op)
		}
	}
	if len(notes) == 0 {
		return req, err
	}
	printSome(notes)
	return request(ctx, agent, rest)
}

// showParked shows a request that waits, and how to decide on it.
func showParked(ctx context.Context, g *governor.Governor, req governor.Request) error {
	if onTerminal() {
		fmt.Println() // the plan is on the screen, with its question unanswered
	} else {
		reviewer := g.Reviewer(governor.Principal{Name: "tidy", Orgs: []string{req.Scope.Org}})
		review, err := reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
		if err != nil {
			return err
		}
		fmt.Println(review)
	}
	printNext("nothing has changed yet; to carry out this plan", "approve", string(req.ID))
	return nil
}
