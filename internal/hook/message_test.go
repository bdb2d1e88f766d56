package hook

import (
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
)

func TestFilesThatCannotBeListedAreMentionedOnce(t *testing.T) {
	const loss = "it deletes whichever files a search finds"
	req := governor.Request{Warnings: []governor.Warning{{Code: "unlisted", Message: loss}}}
	for _, text := range []string{blocked(governor.Call{}, req), question(req)} {
		if strings.Count(text, loss) != 1 {
			t.Errorf("%q is not there once:\n%s", loss, text)
		}
	}
}
