package link

import (
	"bytes"
	"encoding/json"
	"io"
	"sync/atomic"
	"time"
)

// lastAnswers is how long the end of the input is kept back while requests are unanswered.
const lastAnswers = 5 * time.Second

// Screen stands between a stream and another implementation of JSON-RPC, which must write a
// message at a time. That then reads only well-formed messages of under limit bytes; the others
// get their errors here. It also has time to answer the last requests before the input ends.
func Screen(stream io.ReadWriter, limit int) io.ReadWriter {
	return &screen{wire: newWire(stream, limit), answered: make(chan struct{}, 1)}
}

type screen struct {
	wire       *wire
	passed     bytes.Buffer
	unanswered atomic.Int64
	answered   chan struct{}
}

func (s *screen) Read(into []byte) (int, error) {
	if s.passed.Len() == 0 {
		m, err := s.wire.read()
		if err != nil {
			s.linger()
			return 0, err
		}
		if m.Method != "" && m.ID != nil {
			s.unanswered.Add(1)
		}
		encoder := json.NewEncoder(&s.passed)
		encoder.SetEscapeHTML(false) // which would make it longer
		if err := encoder.Encode(m); err != nil {
			return 0, err
		}
	}
	return s.passed.Read(into)
}

func (s *screen) linger() {
	for deadline := time.After(lastAnswers); s.unanswered.Load() > 0; {
		select {
		case <-s.answered:
		case <-deadline:
			return
		}
	}
}

func (s *screen) Write(line []byte) (int, error) {
	written, err := s.wire.Write(line)
	var m struct{ Method string }
	if json.Unmarshal(line, &m) == nil && m.Method == "" {
		s.unanswered.Add(-1)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return written, err
}
