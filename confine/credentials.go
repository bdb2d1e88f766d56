package confine

import (
	"strings"
	"sync"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// homeCredentials are where common programs keep passwords and tokens, below the
// home directory. Unlike the default names they are protected only there: a
// project's .npmrc is an ordinary file.
var homeCredentials = [...]string{
	".git-credentials", ".config/git/credentials", ".config/gh/hosts.yml", ".config/glab-cli", ".config/hub",
	".npmrc", ".yarnrc.yml", ".pypirc", ".gem/credentials", ".cargo/credentials", ".cargo/credentials.toml",
	".m2/settings.xml", ".gradle/gradle.properties", ".composer/auth.json", ".config/composer/auth.json",
	".docker/config.json", ".config/containers/auth.json", ".config/gcloud", ".azure", ".oci", ".config/doctl",
	".terraformrc", ".terraform.d/credentials.tfrc.json", ".vault-token", ".config/rclone/rclone.conf", ".s3cfg", ".boto",
	".pgpass", ".my.cnf", ".mylogin.cnf", ".authinfo", ".cache/huggingface/token",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".config/github-copilot", ".local/share/opencode/auth.json",
	".password-store", ".local/share/keyrings", ".local/share/kwalletd", ".config/op", ".config/sops/age", "Library/Keychains", "Library/Cookies",

	// A browser's profile holds saved logins, and cookies that are as good.
	".mozilla", ".config/mozilla", ".config/google-chrome", ".config/chromium", ".config/microsoft-edge",
	".config/BraveSoftware", ".config/vivaldi", ".config/opera",
	"snap/firefox/common/.mozilla", "snap/chromium/common/chromium",
	".var/app/org.mozilla.firefox", ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium", ".var/app/com.brave.Browser",
	"Library/Application Support/Firefox", "Library/Application Support/Google/Chrome", "Library/Application Support/Chromium",
	"Library/Application Support/Microsoft Edge", "Library/Application Support/BraveSoftware", "Library/Safari",
}

func startsCredential(name string) bool {
	return strings.HasPrefix(name, ".") || name == "library" || name == "snap"
}

// A homeEntry is one of homeCredentials, or a directory on the way to one.
type homeEntry struct {
	rule  string                // set for a credential
	below map[string]*homeEntry // by folded name
}

// credentialTree returns the entry for the home directory. A walk follows it name
// by name, so the list costs nothing once a path has left it.
var credentialTree = sync.OnceValue(func() *homeEntry {
	home := &homeEntry{}
	for _, path := range homeCredentials {
		home.at(pattern.Fold(path)).rule = "~/" + path
	}
	return home
})

// at returns the entry at a relative path, which it adds if it is missing.
func (e *homeEntry) at(path string) *homeEntry {
	if path == "" {
		return e
	}
	dir, name := paths.Split(path)
	parent := e.at(dir)
	if parent.below == nil {
		parent.below = map[string]*homeEntry{}
	}
	if parent.below[name] == nil {
		parent.below[name] = &homeEntry{}
	}
	return parent.below[name]
}
