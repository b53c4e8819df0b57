package http

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"indus/engine/contract"
)

// stallLimit is how long a client may leave events unread before it is dropped. It can resume.
const stallLimit = 30 * time.Second

func streamEvents(w http.ResponseWriter, r *http.Request, session *handle) {
	last := cmp.Or(r.Header.Get("Last-Event-ID"), "0")
	after, err := strconv.ParseUint(last, 10, 63)
	if err != nil {
		fail(w, fmt.Errorf("%w: Last-Event-ID must be the seq of an event, not %q", contract.ErrBadParams, last))
		return
	}
	events := session.Subscribe(after)
	defer events.Close()
	w.Header().Set("Content-Type", "text/event-stream")
	stream := http.NewResponseController(w)
	for stream.Flush() == nil {
		_ = stream.SetWriteDeadline(time.Time{})
		batch, err := events.Next(r.Context())
		if err != nil {
			return
		}
		for _, event := range batch {
			data, err := json.Marshal(event)
			if err != nil || stream.SetWriteDeadline(time.Now().Add(stallLimit)) != nil {
				return
			}
			fmt.Fprintf(w, "id: %d\ndata: %s\n\n", event.Seq, data)
		}
	}
}
