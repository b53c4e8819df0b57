package link

import (
	"bytes"
	"encoding/json"
	"io"
)

// Screen stands between a stream and another implementation of JSON-RPC, which then
// reads only well-formed messages of under limit bytes. The others get their errors.
func Screen(stream io.ReadWriter, limit int) io.ReadWriter {
	return &screen{wire: newWire(stream, limit)}
}

type screen struct {
	*wire
	passed bytes.Buffer
}

func (s *screen) Read(into []byte) (int, error) {
	if s.passed.Len() == 0 {
		m, err := s.read()
		if err != nil {
			return 0, err
		}
		encoder := json.NewEncoder(&s.passed)
		encoder.SetEscapeHTML(false) // which would make it longer
		if err := encoder.Encode(m); err != nil {
			return 0, err
		}
	}
	return s.passed.Read(into)
}
