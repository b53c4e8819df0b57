package window

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"indus/engine/contract"
)

// held returns the bytes of the results that a history keeps alive.
func held(h History) (bytes int) {
	for _, entry := range h.entries {
		if entry.Message == nil {
			continue
		}
		for _, part := range entry.Message.Parts {
			if part.Result != nil && part.Result.Output != filler {
				bytes += len(part.Result.Output)
			}
		}
	}
	return bytes
}

func TestLettingGoChangesNoRequestAndKeepsAHistorySmall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	f, h := newFitter(), new(history).user("go")
	typed := []string{"go"}
	for step := range 600 {
		switch random.IntN(12) {
		case 0:
			typed = append(typed, fmt.Sprint("wish ", step))
			h.says("done").user(typed[len(typed)-1])
		case 1:
			h.add(contract.Entry{Pins: &[]string{"always", fmt.Sprint("pin ", step/100)}})
		default:
			h.steps(1, random.IntN(3000))
		}
		f.fit(t, h)

		kept := h.kept()
		all := History{state: Recall(h.path), compaction: kept.compaction, entries: h.path}
		want := all.Messages(bracket)
		for name, history := range map[string]History{"grown": kept, "resumed": History{}.With(h.path...)} {
			if got := history.Messages(bracket); !reflect.DeepEqual(got, want) {
				t.Fatalf("step %d, %s:\n%.2000q\nwant\n%.2000q", step, name, outline(got), outline(want))
			}
			if !slices.Equal(history.Typed(), typed) || !reflect.DeepEqual(history.State(), all.state) {
				t.Fatalf("step %d, %s: typed %q, state %+v", step, name, history.Typed(), history.State())
			}
			if held(history) > contextTokens*bytesPerToken {
				t.Fatalf("step %d, %s: it holds %d bytes", step, name, held(history))
			}
		}
	}
	if kept := h.kept(); len(kept.entries) > len(h.path)/2 {
		t.Errorf("%d of %d entries are left", len(kept.entries), len(h.path))
	}
}

func TestAnEarlierHistoryAndTheLogAreUntouchedByACompaction(t *testing.T) {
	h := new(history).user("go").steps(2, 1000)
	earlier := h.kept()
	h.add(contract.Entry{Compaction: &contract.Compaction{Through: 1, Pruned: 5}}).kept()
	if got := strings.Join(outline(earlier.Messages(bracket)), "\n"); strings.Count(got, "x") != 2000 || !strings.HasPrefix(got, "user go") {
		t.Errorf("the earlier request is now %.200q", got)
	}
}
