package cli

import (
	"context"
	"log/slog"
	"os/exec"
	"runtime"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/server/web"
)

// runWebReview serves the review page until ctx ends.
func runWebReview(ctx context.Context, a *app) error {
	open := inbox.Local(a.governors())
	if client.ReviewerInEnv() {
		remote, err := a.remoteReviewer()
		open = func(governor.Principal) (inbox.Reviewer, error) { return remote, err }
	}
	r, err := open(a.principal())
	if err != nil {
		return err
	}
	// A store that cannot be read is better reported here than in the browser.
	if _, err := r.Backlog(ctx); err != nil {
		return err
	}
	listener, err := server.Listen("127.0.0.1:0", "", "")
	if err != nil {
		return err
	}
	defer listener.Close()
	page, oneTimePath := web.NewLocal(open, a.principal())
	link := listener.URL() + oneTimePath
	if err := a.announce("review at", link); err != nil {
		return err
	}
	a.remark("the link signs in one browser, once; press Ctrl-C to stop")
	if a.out.IsTerminal() && !a.json {
		go openBrowser(link)
	}
	return listener.Serve(ctx, page, slog.New(slog.DiscardHandler))
}

func openBrowser(link string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	_ = exec.Command(opener, link).Run() // the link is on the screen
}
