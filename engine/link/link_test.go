package link_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"indus/engine/contract"
	"indus/engine/link"
	"indus/engine/link/linktest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type stream struct {
	io.Reader
	io.Writer
}

func (stream) Close() error { return nil }

// exchange serves the input to its end, and sums up each line of the output.
func exchange(t *testing.T, input string) []string {
	t.Helper()
	var output bytes.Buffer
	if err := link.ServeAlone(t.Context(), &linktest.Session{}, stream{strings.NewReader(input), &output}); err != nil {
		t.Fatal(err)
	}
	var summary []string
	for line := range strings.Lines(output.String()) {
		var m struct {
			ID     json.RawMessage
			Params contract.Event
			Result struct{ Status, Title string }
			Error  *link.Error
		}
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		switch {
		case m.Error != nil:
			summary = append(summary, fmt.Sprintf("%s error %d", m.ID, m.Error.Code))
		case m.ID != nil:
			summary = append(summary, fmt.Sprintf("%s ok %s%s", m.ID, m.Result.Status, m.Result.Title))
		default:
			summary = append(summary, string(m.Params.Type))
		}
	}
	return summary
}

func request(id any, method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`+"\n", id, method, params)
}

func TestAnAnswerFollowsItsEventsEvenAfterTheInputEnds(t *testing.T) {
	for range 200 {
		got := exchange(t, request(1, "submit", `{"input":"hi"}`))
		if want := []string{"turn_start", "text", "turn_end", "1 ok done"}; !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestAQuestionIsDeclinedOnceTheOnlyClientHasStoppedWriting(t *testing.T) {
	got := exchange(t, request(1, "submit", `{"input":"ask"}`))
	if want := []string{"turn_start", "ask", "turn_end", "1 ok interrupted"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRequestsBeginInTheOrderTheyCame(t *testing.T) {
	for range 200 {
		got := exchange(t, request(1, "rename", `{"title":"t"}`)+request(2, "snapshot", "null")+
			request(3, "submit", `{"input":"wait"}`)+request(4, "abort", "{}"))
		if !slices.Contains(got, "2 ok t") || !slices.Contains(got, "3 ok interrupted") {
			t.Fatalf("got %q", got)
		}
	}
}

func TestABadMessageGetsItsErrorAndTheServerGoesOn(t *testing.T) {
	for name, c := range map[string]struct{ line, want string }{
		"not JSON":        {"{oops\n", "null error -32700"},
		"too deep":        {strings.Repeat("[", 100_000) + "\n", "null error -32700"},
		"a batch":         {"[]\n", "null error -32600"},
		"null":            {"null\n", "null error -32600"},
		"no version":      {`{"id":1,"method":"snapshot"}` + "\n", "1 error -32600"},
		"no method":       {`{"jsonrpc":"2.0","id":"a"}` + "\n", `"a" error -32600`},
		"a numeric name":  {`{"jsonrpc":"2.0","id":1,"method":5}` + "\n", "1 error -32600"},
		"an object as id": {request("{}", "snapshot", "{}"), "null error -32600"},
		"unknown":         {request(-1.5, "fly", "{}"), "-1.5 error -32601"},
		"bad parameters":  {request(1, "rename", `{"title":5}`), "1 error -32602"},
		"not found":       {request(1, "answer", "{}"), "1 error -32002"},
		"oversized":       {request(1, "submit", `"`+strings.Repeat("x", link.MaxRequest)+`"`), "null error -32600"},
	} {
		t.Run(name, func(t *testing.T) {
			got := exchange(t, c.line+request(9, "snapshot", "{}"))
			if want := []string{c.want, "9 ok "}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestAFileOfRequestsMayBeSavedAnyWay(t *testing.T) {
	clean := request(1, "rename", `{"title":"t"}`) + request(2, "snapshot", "{}")
	saved := "\uFEFF" + strings.TrimSpace(strings.ReplaceAll(clean, "\n", "\r\n\r\n"))
	if got, want := exchange(t, saved), []string{"1 ok t", "2 ok t"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANotificationRunsAndIsNotAnswered(t *testing.T) {
	got := exchange(t, `{"jsonrpc":"2.0","method":"rename","params":{"title":"t"}}`+"\n"+request(1, "snapshot", "{}"))
	if want := []string{"1 ok t"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func connect(t *testing.T, session contract.Session) contract.Session {
	near, far := net.Pipe()
	served := make(chan error)
	go func() { served <- link.Serve(context.Background(), session, far) }()
	remote := link.Dial(near)
	t.Cleanup(func() {
		remote.Close()
		<-served
	})
	return remote
}

func TestADialledSessionActsLikeTheRealOne(t *testing.T) {
	local := &linktest.Session{}
	local.Emit(contract.Event{Type: contract.EventSessionStart})
	remote := connect(t, local)
	fresh := remote.Subscribe(contract.Now)

	outcome, err := contract.Submit.Call(t.Context(), remote, contract.InputParams{Input: contract.Text("hi")})
	if err != nil || outcome.Text != "hi" {
		t.Fatalf("submit: %+v, %v", outcome, err)
	}
	if events, _ := fresh.Next(t.Context()); len(events) != 3 || events[0].Type != contract.EventTurnStart {
		t.Errorf("from now: %+v", events)
	}
	if events, _ := remote.Subscribe(0).Next(t.Context()); len(events) != 4 {
		t.Errorf("from the start: %+v", events)
	}
	if _, err := remote.Do(t.Context(), "fly", nil); !errors.Is(err, contract.ErrUnknownOperation) {
		t.Errorf("an unknown operation: %v", err)
	}

	local.Close()
	if _, err := fresh.Next(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("events after the end: %v", err)
	}
	if _, err := remote.Do(t.Context(), "snapshot", nil); !errors.Is(err, link.ErrHungUp) {
		t.Errorf("an operation after the end: %v", err)
	}
}

func TestAClientThatStallsDoesNotHoldUpTheSession(t *testing.T) {
	session := &linktest.Session{}
	near, far := net.Pipe()
	defer near.Close()
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- link.Serve(ctx, session, far) }()
	for range 1000 {
		if _, err := contract.Submit.Call(ctx, session, contract.InputParams{Input: contract.Text("hi")}); err != nil {
			t.Fatal(err)
		}
	}
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
}
