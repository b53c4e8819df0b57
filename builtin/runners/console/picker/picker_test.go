package picker

import (
	"strings"
	"testing"
)

func TestTheClosestMatchIsSelected(t *testing.T) {
	var list List
	list.Set([]Item{{Value: "/model"}, {Value: "/mode", Current: true}, {Value: "/compact", Detail: "Free context"}, {Value: "src/İş/main.go"}})
	for query, want := range map[string]string{"": "/mode", "mode": "/mode", "mdl": "/model", "FREE": "/compact", "src main": "src/İş/main.go", "zz": ""} {
		list.Filter(query)
		if item, _ := list.Selected(); item.Value != want {
			t.Errorf("%q selects %q, want %q", query, item.Value, want)
		}
	}
}

func TestTheSelectionStaysInView(t *testing.T) {
	var list List
	list.Set([]Item{{Value: "a"}, {Value: "b"}, {Value: "c\x1b[2J\nd"}})
	list.Move(-1)
	rows := list.View(10, 2)
	if len(rows) != 2 || strings.TrimSpace(rows[1].String()) != "› c d" {
		t.Errorf("got %v", rows)
	}
}
