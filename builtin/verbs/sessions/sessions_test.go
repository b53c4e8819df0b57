package sessions

import (
	"strings"
	"testing"
	"time"

	"indus/engine/contract"
)

func TestATreeIndentsOnlyWhereItForks(t *testing.T) {
	var out strings.Builder
	drawTree(&out, []contract.TreeNode{
		{ID: 1, Role: contract.RoleUser, Preview: "ask", Current: true},
		{ID: 2, Parent: 1, Role: contract.RoleAssistant, Preview: "one way"},
		{ID: 3, Parent: 1, Role: contract.RoleAssistant, Preview: "\x1b[2Janother", Current: true},
		{ID: 4, Parent: 2, Role: contract.RoleUser, Preview: "no"},
		{ID: 5, Parent: 3, Role: contract.RoleUser, Preview: "yes", Current: true},
	})
	want := `
*    1  user: ask
     2  ├ assistant: one way
     4  │ user: no
*    3  └ assistant: another
*    5    user: yes
`
	if out.String() != want[1:] {
		t.Errorf("got\n%s", &out)
	}
}

func TestAgesAreRoundedDownUntilTheyAreDates(t *testing.T) {
	now := time.Date(2026, 3, 20, 12, 0, 0, 0, time.Local)
	for age, want := range map[time.Duration]string{
		-time.Hour: "just now", 119 * time.Second: "1m ago", 23 * time.Hour: "23h ago", 50 * time.Hour: "2d ago", 240 * time.Hour: "2026-03-10",
	} {
		if got := ago(now.Add(-age), now); got != want {
			t.Errorf("%v: got %q, want %q", age, got, want)
		}
	}
}
