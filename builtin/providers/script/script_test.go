package script

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"indus/dsl"
	"indus/engine/contract"
)

func play(replies ...dsl.Reply) contract.Provider {
	return New(contract.Endpoint{Block: &dsl.Provider{Replies: replies}})
}

func asking(session, input string) contract.Request {
	return contract.Request{Session: session, Messages: []contract.Message{{Role: contract.RoleUser, Parts: contract.Text(input)}}}
}

func ignore(contract.Event) {}

func TestRepliesPlayInOrderAndTitlesTakeNone(t *testing.T) {
	provider := play(dsl.Reply{Text: "one", Calls: []dsl.ScriptedCall{{Tool: "ls", Args: []byte(`{"path":"."}`)}}}, dsl.Reply{Text: "two"})
	var heard []string
	for _, session := range []string{"s", "", "s"} {
		reply, err := provider.Stream(t.Context(), asking(session, "fix it\nplease"), ignore)
		if err != nil || reply.Spend.Usage.Input == 0 {
			t.Fatal(reply, err)
		}
		heard = append(heard, fmt.Sprint(reply.Message.Text(), len(reply.Message.Calls())))
	}
	if got := strings.Join(heard, ","); got != "one1,fix it0,two0" {
		t.Errorf("got %s", got)
	}
	var fault *contract.Fault
	if _, err := provider.Stream(t.Context(), asking("s", "more"), ignore); !errors.As(err, &fault) || fault.Class != contract.FaultFatal {
		t.Errorf("past the end the error is %v", err)
	}
}

func TestEachConversationGetsTheRepliesThatMatchIt(t *testing.T) {
	replies := []dsl.Reply{{Text: "for the parent"}}
	for i := range 20 {
		replies = append(replies, dsl.Reply{Match: fmt.Sprintf("part %02d", i), Text: fmt.Sprintf("for part %02d", i)})
	}
	provider := play(replies...)
	var group sync.WaitGroup
	for _, reply := range replies {
		group.Go(func() {
			if got, err := provider.Stream(t.Context(), asking("s", "do "+reply.Match), ignore); err != nil || got.Message.Text() != reply.Text {
				t.Errorf("wanted %q, and got %q, %v", reply.Text, got.Message.Text(), err)
			}
		})
	}
	group.Wait()
}

func TestADelayedReplyCanBeCutShort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		reply, err := play(dsl.Reply{Text: "a b c d", Delay: 4 * time.Second}).Stream(ctx, asking("s", "go"), ignore)
		if reply.Message.Text() != "a b " || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %q, %v", reply.Message.Text(), err)
		}
	})
}
