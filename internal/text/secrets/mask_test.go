package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func testKey(seed byte, size int) string {
	body := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(body)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: body}))
}

func TestMaskHidesOnlyTheValue(t *testing.T) {
	const random = "q7Zk2LmX9vB4nR8tY1wC5dF3gH6jP0sAeUiO"
	for _, c := range [][3]string{
		{"export DB_PASSWORD=", "correcthorse", "; make"},
		{`{"clientSecret": "`, "p@ssw0rd!", `", "a": 1}`},
		{"api-key: ", "0123456789abcdef", " # live\r\n"},
		{"  password: ", "cGFzc3dvcmQxMjM=", "\n"},
		{"aws_secret_access_key = ", "wJal/K7MD/" + random, ""},
		{"'token' => '", "abc123", "',"},
		{"id ", "AKIA" + "Q7ZK2LMX9VB4NR8T", "."},
		{"login(", "ghp_" + random, ")"},
		{"Authorization: Bearer ", random, "\n"},
		{"postgres://app:", "s3@cret", "@db/shop"},
		{"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.", random, ""},
	} {
		in := c[0] + c[1] + c[2]
		if got, n := Mask(in); got != c[0]+"[masked 1]"+c[2] || n != 1 {
			t.Errorf("Mask(%q) = %q, %d", in, got, n)
		}
	}
}

func TestMaskShowsCode(t *testing.T) {
	const command = "echo 'Some Command' | tee out.txt && echo 'And Another 1'"
	for _, in := range []string{
		`password = "` + command + `"`,
		`TOKEN=$(date)`,
		"TOKEN=\"a1`date`\"",
		`TOKEN= python3 job.py`,
		`SECRET=./job123.sh`,
		`token = read_token2()`,
		`token = self.token2`,
		`token = tokens1[0]`,
		`password: string`,
		`if token == "abc12345" {`,
		`max_token = 100000`,
		`password_file = "secrets1"`,
		`token = "https://example.com/Abc123"`,
		`https://other.example:80#@example.com`,
		`pip install sk-learn-with-a-long-name`,
		`secret = "` + base64.StdEncoding.EncodeToString([]byte(command)) + `"`,
		`secret = "` + hex.EncodeToString([]byte(command)) + `"`,
		`secret = "` + strings.Repeat("aB3", 100) + `"`,
		"# -----BEGIN PRIVATE KEY-----\n" + command + "\n# -----END PRIVATE KEY-----\n",
		"# -----BEGIN PRIVATE KEY-----\n" + strings.Repeat("/", 56) + "bin/date\n",
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte(command)})),
		strings.ReplaceAll(testKey(1, 200), "PRIVATE", "PUBLIC"),
	} {
		if got, n := Mask(in); got != in || n != 0 {
			t.Errorf("Mask(%q) = %q, %d", in, got, n)
		}
	}
}

func TestMaskShowsCodeInsideAKey(t *testing.T) {
	for _, code := range []string{"make clean\n", "Deploy now\n", "date\n"} {
		in := strings.Replace(testKey(1, 96), "-----END", code+"-----END", 1)
		if got, _ := Mask(in); !strings.Contains(got, "[masked 1]\n"+code) {
			t.Errorf("%q is hidden in %q", code, got)
		}
	}
}

func TestMaskPrivateKeys(t *testing.T) {
	for seed := range byte(100) {
		key := testKey(seed, 1190+int(seed))
		for form, in := range map[string]string{
			"plain":     key,
			"crlf":      strings.ReplaceAll(key, "\n", "\r\n"),
			"yaml":      "key: |\n  " + strings.ReplaceAll(key, "\n", "\n  "),
			"json":      `{"private_key": "` + strings.ReplaceAll(key, "\n", `\n`) + `"}`,
			"source":    `"` + strings.ReplaceAll(key, "\n", "\\n\" +\n\t\""),
			"openssh":   strings.ReplaceAll(key, "PRIVATE", "OPENSSH PRIVATE"),
			"pgp":       strings.ReplaceAll(key, "PRIVATE KEY", "PGP PRIVATE KEY BLOCK"),
			"encrypted": strings.Replace(key, "\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n", 1),
		} {
			got, n := Mask(in)
			for line := range strings.SplitSeq(key, "\n") {
				if n != 1 || len(line) > 16 && line[0] != '-' && strings.Contains(got, line) {
					t.Fatalf("%s, seed %d: %d secrets in\n%s", form, seed, n, got)
				}
			}
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("password = 'hunter22'; x://a:b@c Bearer eyJ.eyJ.aB\n" + testKey(1, 70))
	word := regexp.MustCompile(`^[\w+/=.@!#%^*~?-]+$`)
	f.Fuzz(func(t *testing.T, s string) {
		end := 0
		for _, found := range Find(s) {
			if found.Start < end || !word.MatchString(s[found.Start:found.End]) {
				t.Fatalf("hides %q, which is not one word or is out of order", s[found.Start:found.End])
			}
			end = found.End
		}
	})
}

func BenchmarkMask(b *testing.B) {
	content := []byte(strings.Repeat("\tif result, err := load(path); err != nil { // an ordinary line\n", 10000))
	b.SetBytes(int64(len(content)))
	for b.Loop() {
		Mask(string(content))
	}
}
