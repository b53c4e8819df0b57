package transcript

import (
	"slices"
	"strings"

	"indus/engine/contract"
)

// Query narrows a list of sessions. An empty field narrows nothing.
type Query struct {
	Project string
	Cwd     string
	Search  string // words, each of which must be in the ID, the title, or what the user or the model said
	Limit   int
}

// List returns sessions, live ones too, newest first. One without a title shows its opening words.
func (s *Store) List(query Query) ([]contract.SessionInfo, error) {
	matches := []contract.SessionInfo{}
	words := strings.Fields(strings.ToLower(query.Search))
	place := query
	if len(words) > 0 {
		place.Limit = 0
	}
	infos, err := s.listed(place)
	for _, info := range infos {
		if query.full(matches) {
			break
		}
		if s.mentions(info, words) {
			matches = append(matches, info)
		}
	}
	return matches, err
}

func (q Query) covers(info contract.SessionInfo) bool {
	return (q.Project == "" || q.Project == info.Project) && (q.Cwd == "" || q.Cwd == info.Cwd)
}

func (q Query) full(infos []contract.SessionInfo) bool { return q.Limit > 0 && len(infos) >= q.Limit }

// newest does in memory what the index does.
func (q Query) newest(infos []contract.SessionInfo) []contract.SessionInfo {
	infos = slices.DeleteFunc(infos, func(info contract.SessionInfo) bool { return !q.covers(info) })
	slices.SortFunc(infos, func(a, b contract.SessionInfo) int { return b.Updated.Compare(a.Updated) })
	return infos
}

// mentions reports whether a session holds every word. It reads no more than it must.
func (s *Store) mentions(info contract.SessionInfo, words []string) bool {
	missing := slices.Clone(words)
	completes := func(text string) bool {
		text = strings.ToLower(text)
		missing = slices.DeleteFunc(missing, func(word string) bool { return strings.Contains(text, word) })
		return len(missing) == 0
	}
	if completes(info.ID + " " + info.Title) {
		return true
	}
	_, records, _ := readRecords(s.file(info.ID))
	return slices.ContainsFunc(records, func(record record) bool {
		var entry contract.Entry
		return record.decode(&entry) == nil && entry.Message != nil && completes(entry.Message.Typed())
	})
}
