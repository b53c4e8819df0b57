package host

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indus/engine/file"
)

const (
	mostHistory  = 500
	longestEntry = 16 << 10
)

// historyPath names a file for each project, which holds a JSON string on each line.
func (h Host) historyPath() string {
	sum := sha256.Sum256([]byte(h.Workspace().Project))
	return filepath.Join(h.Dirs().Data, "history", fmt.Sprintf("%x.jsonl", sum[:8]))
}

// History returns what was sent in this project, oldest first.
func (h Host) History() ([]string, error) {
	data, err := os.ReadFile(h.historyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return decodeHistory(data), err
}

// Record adds to the history, without any secret that the engine knows.
func (h Host) Record(sent string) error {
	if h.Unsaved || len(sent) > longestEntry {
		return nil
	}
	return record(h.historyPath(), h.Redact(sent))
}

func record(path, sent string) error {
	return file.Update(path, 0o600, func(old []byte) ([]byte, error) {
		entries := append(slices.DeleteFunc(decodeHistory(old), func(entry string) bool { return entry == sent }), sent)
		var data []byte
		for _, entry := range entries[max(len(entries)-mostHistory, 0):] {
			line, err := json.Marshal(entry)
			if err != nil {
				return nil, err
			}
			data = append(append(data, line...), '\n')
		}
		return data, nil
	})
}

// decodeHistory passes over any damaged line.
func decodeHistory(data []byte) []string {
	var entries []string
	for line := range strings.Lines(string(data)) {
		var entry string
		if json.Unmarshal([]byte(line), &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}
