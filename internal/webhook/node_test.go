//go:build clients

package webhook

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const verifyInNode = `
const { Webhook } = require("standardwebhooks");
const [secret, headers, body] = process.argv.slice(1);
console.log(new Webhook(secret).verify(body, JSON.parse(headers)).event);`

func TestTheNPMPackageVerifiesDeliveries(t *testing.T) {
	f := newFixture(t)
	f.start()
	f.change("<é>")
	for _, event := range []string{"requested", "approved", "executed"} {
		d := <-f.deliveries
		d.answer <- 200
		headers := map[string]string{}
		for name := range d.header {
			headers[name] = d.header.Get(name)
		}
		headerText, err := json.Marshal(headers)
		filetest.Check(t, err)
		verify := func(body string) (string, error) {
			cmd := exec.Command("node", "-e", verifyInNode, secret, string(headerText), body)
			cmd.Dir = "../../.ci/npm"
			out, err := cmd.CombinedOutput()
			return string(out), err
		}
		if out, err := verify(string(d.body)); err != nil || out != event+"\n" {
			t.Errorf("%s: %v\n%s", event, err, out)
		}
		if out, err := verify(string(d.body) + " "); err == nil || !strings.Contains(out, "No matching signature") {
			t.Errorf("a changed body: %v\n%s", err, out)
		}
	}
}
