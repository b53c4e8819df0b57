package insight

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indus/engine/contract"
)

// filler is the random part of a made-up key. The keys are joined at run time, so that no scanner takes them for real.
const filler = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r"

func TestSecretsAreRedacted(t *testing.T) {
	redactor := NewRedactor(func() []string { return []string{"", "none", "open-sesame", "open-sesame-twice\n"} })
	for input, want := range map[string]string{
		"a open-sesame-twice b open-sesame":                        "a [redacted] b [redacted]",
		"key: sk-" + filler + ", sk-or-v1-" + filler:               "key: [redacted], [redacted]",
		"sk-ant-api03-" + strings.Repeat("ab_cd-", 9):              "[redacted]",
		"\x1b[32mghp_" + filler + "\x1b[0m":                        "\x1b[32m[redacted]\x1b[0m",
		`{"text":"a\nAIza` + filler + `"}`:                         `{"text":"a\n[redacted]"}`,
		"id AKIA" + strings.Repeat("A7", 8) + "\r\n":               "id [redacted]\r\n",
		"eyJ" + filler + ".eyJ" + filler + "." + filler:            "[redacted]",
		"Authorization: Bearer " + filler:                          "Authorization: Bearer [redacted]",
		"authorization: Basic " + filler + "=":                     "authorization: Basic [redacted]",
		"postgres://app:pa55@db:5432/shop":                         "postgres://app:[redacted]@db:5432/shop",
		"export DB_PASSWORD='" + filler + "'":                      "export DB_PASSWORD='[redacted]'",
		pem("BEGIN") + "\r\n" + filler + "\r\n" + pem("END") + "!": "[redacted]!",
		pem("BEGIN") + "\n" + filler + "\n… cut":                   "[redacted]… cut",
	} {
		if got := redactor.Redact(input); got != want {
			t.Errorf("Redact(%q) = %q, want %q", input, got, want)
		}
	}
}

func pem(word string) string { return "-----" + word + " RSA PRIVATE KEY-----" }

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	redactor := NewRedactor(func() []string { return []string{"", "none"} })
	for _, text := range []string{
		"none of the task-" + filler + " ran",
		"pip install sk-learn-contrib-extensions-for-everyone",
		"commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
		"API_KEY=$API_KEY_FROM_VAULT token = readToken(file)",
		"https://example.org:8080/a@b and git@example.org:me/repo",
	} {
		if got := redactor.Redact(text); got != text {
			t.Errorf("Redact(%q) = %q", text, got)
		}
	}
}

func TestJSONEscapesHideNoSecret(t *testing.T) {
	redactor := NewRedactor(func() []string { return []string{`pass"word&1`} })
	got := InStrings(json.RawMessage(`{"a":["x pass\"word\u00261"],"b":"<\\","n":1}`), redactor.Redact)
	if want := `{"a":["x [redacted]"],"b":"<\\","n":1}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheDebugLogIsOffByDefaultAndHoldsNoSecret(t *testing.T) {
	dirs := contract.Dirs{Data: t.TempDir()}
	const secret = `open"sesame`
	for _, setting := range []string{"", "1"} {
		t.Setenv("INDUS_DEBUG", setting)
		log, closer := DebugLog(dirs, NewRedactor(func() []string { return []string{secret} }))
		log.With("key", secret).Debug("sent "+secret, "error", errors.New(secret), "body", []byte(secret), "status", 401)
		if err := closer.Close(); err != nil {
			t.Fatal(err)
		}
	}
	files, _ := filepath.Glob(filepath.Join(dirs.Data, "logs", "*"))
	if len(files) != 1 {
		t.Fatalf("files = %q", files)
	}
	written, _ := os.ReadFile(files[0])
	if want := `msg="sent [redacted]" key=[redacted] error=[redacted] body=[redacted] status=401` + "\n"; !strings.HasSuffix(string(written), want) || strings.Count(string(written), "\n") != 1 {
		t.Errorf("the log is %s", written)
	}
}
