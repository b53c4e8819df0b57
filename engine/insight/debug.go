package insight

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"indus/engine/contract"
)

// DebugLog returns the log that INDUS_DEBUG=1 asks for: a file for each run under
// dirs.Data/logs, without secrets. Otherwise the log discards, and no file is made.
func DebugLog(dirs contract.Dirs, redactor *Redactor) (*slog.Logger, io.Closer) {
	discard := func() (*slog.Logger, io.Closer) { return slog.New(slog.DiscardHandler), io.NopCloser(nil) }
	if os.Getenv("INDUS_DEBUG") != "1" {
		return discard()
	}
	name := fmt.Sprintf("%s-%d.log", time.Now().Format("20060102-150405"), os.Getpid())
	file, err := openToAppend(filepath.Join(dirs.Data, "logs", name))
	if err != nil {
		fmt.Fprintf(os.Stderr, "indus: no debug log: %v\n", err)
		return discard()
	}
	redact := func(_ []string, attribute slog.Attr) slog.Attr {
		switch value := attribute.Value; value.Kind() {
		case slog.KindString:
			return slog.String(attribute.Key, redactor.Redact(value.String()))
		case slog.KindAny:
			return slog.String(attribute.Key, redactor.Redact(textOf(value)))
		}
		return attribute
	}
	return slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: redact})), file
}

// textOf prints a value, and bytes as the text that they are.
func textOf(value slog.Value) string {
	switch bytes := value.Any().(type) {
	case []byte:
		return string(bytes)
	case json.RawMessage:
		return string(bytes)
	}
	return value.String()
}

// openToAppend opens a file that only the user may read, making its folders.
func openToAppend(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
