package oneshot

import (
	"bufio"
	"encoding/json"
	"io"

	"indus/engine/boot"
	"indus/engine/contract"
)

// events shows a run as NDJSON.
type events struct {
	out     *bufio.Writer
	encoder *json.Encoder
	session string
	seq     uint64
}

func newEvents(stdout io.Writer) *events {
	out := bufio.NewWriter(stdout)
	return &events{out: out, encoder: json.NewEncoder(out)}
}

func (v *events) show(events []contract.Event) error {
	for _, event := range events {
		if v.seq = event.Seq; event.Parent == "" {
			v.session = event.Session
		}
		if err := v.encoder.Encode(event); err != nil {
			return err
		}
	}
	return v.out.Flush()
}

func (v *events) finish(outcome contract.Outcome) error {
	result := boot.ResultEvent(outcome)
	result.Session, result.Seq = v.session, v.seq+1
	return v.show([]contract.Event{result})
}
