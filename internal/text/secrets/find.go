package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	maxValue = 256      // bytes of one password or token
	maxKey   = 16 << 10 // bytes of one private key or web token

	// The punctuation that each kind of word may hold beside letters and digits.
	nameMarks     = "_-"
	base64Marks   = "+/"
	passwordMarks = "_-+/=.@!#%^*~?"
)

var (
	// tokenPrefixes start the tokens of well-known services.
	tokenPrefixes = []string{
		"AKIA", "ASIA", "AIza", "AGE-SECRET-KEY-", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
		"hf_", "npm_", "pypi-", "sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xapp-",
	}
	// secretNames end the names of settings that hold a secret.
	secretNames = []string{
		"password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "credential", "credentials", "_auth",
		"apikey", "api_key", "accesskey", "access_key", "secretkey", "secret_key", "secret_key_base", "privatekey", "private_key",
		"accountkey", "auth_key", "app_key", "master_key", "signing_key", "encryption_key",
	}
	keyHeaders = []string{"Proc-Type:", "DEK-Info:", "Version:", "Comment:"}
)

// Find returns the secrets in s, in order. It looks at each word once,
// because it runs over whole files where a regular expression is too slow.
func Find(s string) []Secret {
	var found []Secret
	for i := 0; i < len(s); {
		end := wordEnd(s, i, nameMarks, len(s))
		if end == i {
			i++
			continue
		}
		if more := secretsAt(s, i, end); len(more) > 0 {
			found = append(found, more...)
			end = more[len(more)-1].End
		}
		i = end
	}
	return found
}

// secretsAt returns the secrets that the word s[start:end] is or introduces.
func secretsAt(s string, start, end int) []Secret {
	word := s[start:end]
	switch {
	case word == "KEY-----" && strings.HasSuffix(s[:start], " PRIVATE "),
		word == "BLOCK-----" && strings.HasSuffix(s[:start], " PRIVATE KEY "):
		if strings.Contains(s[max(0, start-len("-----BEGIN ENCRYPTED PRIVATE ")):start], "-----BEGIN ") {
			return privateKey(s, end)
		}
		return nil
	case isToken(word):
		return single(s, start, end)
	case strings.HasPrefix(word, "eyJ") && !strings.HasSuffix(s[:start], "."):
		return webTokenSignature(s, end)
	case word == "Bearer" || word == "Basic":
		start = skip(s, end, " ")
		end = wordEnd(s, start, "_-+/=", maxValue)
		if end-start >= 16 && looksRandom(s[start:end]) {
			return single(s, start, end)
		}
		return nil
	case strings.HasPrefix(s[end:], "://"):
		return urlPassword(s, end+len("://"))
	}
	return assignedValue(s, word, end)
}

func isToken(word string) bool {
	return len(word) >= 20 && len(word) <= maxValue &&
		slices.ContainsFunc(tokenPrefixes, func(p string) bool { return strings.HasPrefix(word, p) }) &&
		(hasDigit(word) || looksRandom(word))
}

// webTokenSignature finds the last part of a JWT. The claims, which may hold any
// text, stay visible: they grant nothing without it.
func webTokenSignature(s string, headerEnd int) []Secret {
	if !strings.HasPrefix(s[headerEnd:], ".eyJ") {
		return nil
	}
	dot := wordEnd(s, headerEnd+1, nameMarks, maxKey)
	if !strings.HasPrefix(s[dot:], ".") {
		return nil
	}
	if end := wordEnd(s, dot+1, nameMarks, 4*maxValue); looksRandom(s[dot+1 : end]) {
		return single(s, dot+1, end)
	}
	return nil
}

// urlPassword finds the password in the user:password@host at s[i:].
func urlPassword(s string, i int) []Secret {
	colon := wordEnd(s, i, "_-.%+", maxValue)
	if !strings.HasPrefix(s[colon:], ":") {
		return nil
	}
	// Not # ? or /, after which what looks like the user is the real host.
	rest := s[colon+1 : wordEnd(s, colon+1, "_-.%+=!*~^@", maxValue)]
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		return single(s, colon+1, colon+1+at)
	}
	return nil
}

// assignedValue finds the value in name = value, "name": "value" and the like.
func assignedValue(s, name string, nameEnd int) []Secret {
	operator := skip(s, skip(s, nameEnd, `"']`), " \t")
	operatorEnd := skip(s, operator, ":=>")
	if !slices.Contains([]string{"=", ":", ":=", "=>"}, s[operator:operatorEnd]) || !isSecretName(name) {
		return nil
	}
	start := skip(s, operatorEnd, " \t")
	if s[nameEnd:operatorEnd] == "=" && start > operatorEnd {
		return nil // to a shell, the word after "TOKEN= " is a command
	}
	closers := " \t\r\n,;&\"'"
	quoted := start < len(s) && (s[start] == '"' || s[start] == '\'')
	if quoted {
		closers = s[start : start+1]
		start++
	}
	end := wordEnd(s, start, passwordMarks, maxValue)
	if end < len(s) && strings.IndexByte(closers, s[end]) < 0 {
		return nil
	}
	environment := start == nameEnd+1 && name == strings.ToUpper(name)
	if !looksLikePassword(s[start:end], quoted || environment) {
		return nil
	}
	return single(s, start, end)
}

func isSecretName(name string) bool {
	name = strings.ReplaceAll(strings.ToLower(name), "-", "_")
	return slices.ContainsFunc(secretNames, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// looksLikePassword tells a password from a path, a host, a number and, unless
// the value is known to be a literal, from an expression.
func looksLikePassword(value string, literal bool) bool {
	dot, slash := strings.Contains(value, "."), strings.Contains(value, "/")
	switch {
	case len(value) < 6 || dot && slash:
		return false
	case dot || slash:
		return len(value) >= 20 && looksRandom(value) && hasDigit(value)
	case literal:
		return len(value) >= 8 || hasDigit(value)
	}
	return hasDigit(value) && strings.Trim(value, "0123456789_") != ""
}

// privateKey finds the base64 lines that follow a BEGIN marker, also when they
// are indented, commented out or quoted. It stops at the first thing that is not
// one, so a marker hides nothing else.
func privateKey(s string, i int) []Secret {
	const fullLine = 40
	s = s[:min(len(s), i+maxKey)]
	var lines []Secret
	for {
		i = skipKeyFraming(s, i)
		end := skip(s, wordEnd(s, i, base64Marks, maxKey), "=")
		line := s[i:end]
		last := len(line) < fullLine
		if !looksRandom(line) || encodesCode(line) || last && (len(lines) == 0 || !endsKey(s, end)) {
			break
		}
		lines = append(lines, Secret{Start: i, End: end})
		i = end
		if last {
			break
		}
	}
	for n := range lines {
		lines[n].value = s[lines[0].Start:lines[len(lines)-1].End]
	}
	return lines
}

// endsKey reports whether an END marker or a PGP checksum comes next.
func endsKey(s string, i int) bool {
	rest := s[skipKeyFraming(s, i):]
	return strings.HasPrefix(rest, "-----END ") || strings.HasPrefix(rest, "=")
}

func skipKeyFraming(s string, i int) int {
	for {
		i = skip(s, i, " \t\r\n\"',#>")
		rest := s[i:]
		switch {
		case len(rest) >= 2 && slices.Contains([]string{`\n`, `\r`, "\\\n", "+ ", "+\n", "+\r"}, rest[:2]):
			i += 2
		case strings.HasPrefix(rest, "// "):
			i += 3
		case slices.ContainsFunc(keyHeaders, func(h string) bool { return strings.HasPrefix(rest, h) }):
			// A header that holds another marker is not skipped, or that key would show.
			n := strings.IndexAny(rest, "\n\\")
			if n < 0 || strings.Contains(rest[:n], "--") {
				return i
			}
			i += n
		default:
			return i
		}
	}
}

func single(s string, start, end int) []Secret {
	if start == end || encodesCode(s[start:end]) {
		return nil
	}
	return []Secret{{start, end, s[start:end]}}
}

// encodesCode reports whether word is base64 or hex for text that could be a command.
func encodesCode(word string) bool {
	const shortest = 6
	// On an error, both return what they had decoded up to it.
	fromBase64, _ := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(word))
	fromHex, _ := hex.DecodeString(word)
	return slices.ContainsFunc([]string{string(fromBase64), string(fromHex)}, func(text string) bool {
		unprintable := func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' }
		return len(text) >= shortest && !strings.ContainsFunc(text, unprintable) && strings.ContainsAny(text, " \t(;|&$`<>")
	})
}

// looksRandom reports whether word mixes cases as base64 does and names do not.
func looksRandom(word string) bool {
	upper, lower := 0, 0
	for _, c := range []byte(word) {
		switch {
		case 'A' <= c && c <= 'Z':
			upper++
		case 'a' <= c && c <= 'z':
			lower++
		}
	}
	return lower > 0 && upper*8 >= len(word)
}

func hasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

// wordEnd returns the end of the letters, digits and marks at s[start:], or
// start if there are more than limit of them.
func wordEnd(s string, start int, marks string, limit int) int {
	i := start
	for ; i < len(s); i++ {
		c := s[i]
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && strings.IndexByte(marks, c) < 0 {
			break
		}
		if i-start == limit {
			return start
		}
	}
	return i
}

func skip(s string, i int, set string) int { return len(s) - len(strings.TrimLeft(s[i:], set)) }
