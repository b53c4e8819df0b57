package wire

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"indus/engine/contract"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestAFloodIsJoinedInOrderAndNothingWaitsForTheNextRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var deltas []string
		draft := NewDraft(func(event contract.Event) { deltas = append(deltas, string(event.Type)+" "+event.Delta) })
		pieces := map[bool]*Piece{true: draft.Begin(contract.PartThinking), false: draft.Begin(contract.PartText)}

		reads := 0
		stream := newStream(t.Context(), 0)
		stream.body = io.NopCloser(readerFunc(func(p []byte) (int, error) {
			want := []string{"thinking A", "thinking B", "text c", "text d"}
			if reads > floodReads+1 {
				want = []string{"thinking AB", "text cd"}
			}
			if reads > 0 && reads <= 2*floodReads && !slices.Equal(deltas, want) {
				t.Fatalf("read %d gave %q, want %q", reads, deltas, want)
			}
			if deltas, reads = nil, reads+1; reads > 2*floodReads {
				return 0, io.EOF
			}
			return copy(p, "data: A\n\ndata: B\n\ndata: c\n\ndata: d\n\n"), nil
		}))
		err := stream.Fill(draft, func(event []byte) (bool, error) {
			draft.Write(pieces[event[0] < 'a'], string(event))
			return true, nil
		})
		if got := pieces[false].Text.String(); err != nil || got != strings.Repeat("cd", 2*floodReads) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
