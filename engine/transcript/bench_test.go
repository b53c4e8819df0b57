package transcript

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"indus/engine/contract"
)

// steps returns calls, each followed by a result of about 2 KB.
func steps(entries int) []contract.Entry {
	var all []contract.Entry
	for i := 0; len(all) < entries; i++ {
		id := fmt.Sprint("c", i)
		call := &contract.Call{ID: id, Tool: "bash", Args: json.RawMessage(`{"command":"go test ./..."}`)}
		result := &contract.Result{CallID: id, Tool: "bash", OK: true, Output: strings.Repeat("ok  \texample.org/shop/cart\t0.012s \"cached\"\n", 48)}
		all = append(all,
			contract.Entry{Spend: &contract.Spend{Model: "local/small"}, Message: &contract.Message{Role: contract.RoleAssistant, Parts: []contract.Part{{Type: contract.PartCall, Call: call}}}},
			contract.Entry{Message: &contract.Message{Role: contract.RoleTool, Parts: []contract.Part{{Type: contract.PartResult, Result: result}}}})
	}
	return all
}

func BenchmarkFirstAppend(b *testing.B) {
	store := newStore(b)
	for b.Loop() {
		log := store.Create(contract.SessionInfo{})
		check(b, log.Append(user("fix the failing test")))
		check(b, log.Close())
	}
}

func BenchmarkStep(b *testing.B) {
	for _, entries := range []int{2, 2000} {
		b.Run(fmt.Sprint("at entry ", entries), func(b *testing.B) {
			log, step := live(b, newStore(b), steps(entries)...), steps(2)
			for b.Loop() {
				check(b, log.Append(step[0]))
				check(b, log.Append(step[1]))
			}
		})
	}
}

func BenchmarkResume5000Entries(b *testing.B) {
	store := newStore(b)
	id := saved(b, store, steps(5000)...)
	for b.Loop() {
		log, err := store.Open(id)
		check(b, err)
		check(b, log.Close())
	}
}

func BenchmarkListNewest50Of10000(b *testing.B) {
	store := newStore(b)
	first := store.file(saved(b, store, user("fix the failing test")))
	for i := range 9999 {
		check(b, os.Link(first, store.file(fmt.Sprintf("%012x", i))))
	}
	list := func() {
		if infos, err := store.List(Query{Project: "/p", Limit: 50}); err != nil || len(infos) != 50 {
			b.Fatalf("%d sessions, %v", len(infos), err)
		}
	}
	b.Run("without an index", func(b *testing.B) {
		for b.Loop() {
			os.Remove(store.indexFile())
			list()
		}
	})
	list()
	b.Run("indexed", func(b *testing.B) {
		for b.Loop() {
			list()
		}
	})
}
