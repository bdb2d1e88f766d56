package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func saveChannels(t *testing.T, text string) (path string) {
	dir := filetest.TempDir(t, "")
	filetest.Write(t, dir, filetest.Tree{"config.toml": text})
	return filepath.Join(dir, "config.toml")
}

func TestAChatReadsTheSameHoweverItIsWritten(t *testing.T) {
	for _, text := range []string{
		"[telegram]\ntoken_file = \"t\"\nchat = -100\nreviewers = { \"7\" = \"ops\" }",
		"[telegram]\ntoken_file = \"./t\"\nchat = \"-100\"\n[telegram.reviewers]\n7 = \"ops\"",
		"[telegram]\r\ntoken_file = 't'\r\nchat = -1_00\r\nreviewers.7 = 'ops'\r\norg = 'local'\r\n",
		"telegram = { token_file = 't', chat = -100, reviewers = { 7 = 'ops' } }",
		"telegram.token_file = 't'\ntelegram.chat = -100\ntelegram.reviewers.7 = 'ops'",
	} {
		path := saveChannels(t, text)
		file, err := Load(path)
		want := &Chat{TokenFile: filepath.Dir(path) + "/t", Conversation: "-100", Reviewers: map[string]string{"7": "ops"}, Org: "local"}
		if err != nil || !reflect.DeepEqual(file.Telegram, want) {
			t.Errorf("%s\ngives %+v, %v", text, file.Telegram, err)
		}
	}
}

func TestMistakesInChannelsAreNamedWithoutTheirSecrets(t *testing.T) {
	const telegram = "[telegram]\ntoken_file = 't'\nchat = 1\n"
	for text, says := range map[string]string{
		telegram: "this [telegram] has no reviewers",
		telegram + "reviewers = { '@ops' = 'ops' }":                           "numeric id",
		telegram + "reviewers = { 7 = 'a', '07' = 'b' }":                      "twice",
		telegram + "reviewers = ['7']":                                        "expected one table",
		telegram + "reviewers = { 7 = \"a\\nb\" }":                            "cannot be a name",
		telegram + "keep = '1d'":                                              "keep is not a key of [telegram]",
		"[telegram]\ntoken = '12:hush'":                                       `did you mean "token_file"`,
		"[telegram]\ntoken_file = '12:hush'":                                  "the secret itself",
		"[[telegram]]\nchat = 1":                                              "expected one table",
		"[slack]\ntoken_file = 't'\nreviewers = { ops = 'ops' }":              "member id",
		"[webhooks]\nurl = 'https://ci.example'":                              "[[webhooks]]",
		"[[webhooks]]\nurl = 'http://ci.example/hush'":                        "plain http",
		"[[webhooks]]\nurl = 'ci.example/hush'":                               "not an address",
		strings.Repeat("[[webhooks]]\nurl='https://a'\nsecret_file='s'\n", 2): "the same url",
	} {
		_, err := Load(saveChannels(t, text))
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s\ngives %v; want %q", text, err, says)
		}
	}
}

func TestAProjectCannotAddAChannel(t *testing.T) {
	root := filetest.TempDir(t, "")
	filetest.Write(t, root, filetest.Tree{ProjectFile: "[[webhooks]]\nurl = 'https://ci.example'\nsecret_file = 's'"})
	if _, err := LoadProject(root); err == nil || !strings.Contains(err.Error(), "may only tighten") {
		t.Errorf("got %v", err)
	}
}

func TestEditsLeaveAChatWhole(t *testing.T) {
	path := saveChannels(t, "# mine\n[telegram]\ntoken_file = 'old'\nchat = 1\n[telegram.reviewers]\n1 = 'old'\n")
	chat := Chat{TokenFile: filepath.Dir(path) + "/new", Conversation: "2", Reviewers: map[string]string{"2": `"ops"`}, Org: "acme", API: "http://127.0.0.1:1"}
	filetest.Check(t, SetTelegram(path, chat))
	_, err := AddRoots(path, "/srv")
	filetest.Check(t, err)
	file, err := Load(path)
	text, _ := os.ReadFile(path)
	if err != nil || !reflect.DeepEqual(*file.Telegram, chat) || len(file.Roots) != 1 || !strings.Contains(string(text), "# mine") {
		t.Errorf("%v in\n%s", err, text)
	}
}

func TestASecretIsReadAsEditorsSaveIt(t *testing.T) {
	for text, ok := range map[string]bool{
		"1:a": true, "1:a\r\n": true, "\ufeff 1:a\n\n": true, "\xff\xfe1\x00:\x00a\x00": true,
		"": false, "1:a\n2:b": false, `"1:a"`: false,
	} {
		if secret, err := ReadSecret(saveChannels(t, text)); ok != (err == nil) || ok && secret != "1:a" {
			t.Errorf("%q gives %q, %v", text, secret, err)
		}
	}
}
