package mcp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// openFaulty connects to a server over HTTP. A handler in the result comes first, and reports whether it has answered.
func openFaulty(t *testing.T) (*bench, *atomic.Pointer[fault]) {
	var present atomic.Pointer[fault]
	server := fakeServer()
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet { // no stream, whose end would tell of a restart
			w.WriteHeader(http.StatusMethodNotAllowed)
		} else if first := present.Load(); first == nil || !(*first)(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
		remote.Close()
	})
	b := open(t, fmt.Sprintf(`mcp "s" { url = %q }`, remote.URL))
	b.expect("echo", `{"text":"before"}`, "before")
	return b, &present
}

type fault func(http.ResponseWriter, *http.Request) bool

// forgets answers so to the requests of the present session, and if down, to all others too.
func (b *bench) forgets(status int, body string, down bool) *fault {
	conn, err := b.Service.(*service).servers[0].keeper.Get(b.t.Context())
	if err != nil || conn.session.ID() == "" {
		b.t.Fatalf("no session: %v", err)
	}
	answer := fault(func(w http.ResponseWriter, r *http.Request) bool {
		forgotten := r.Header.Get("Mcp-Session-Id") == conn.session.ID()
		if forgotten {
			http.Error(w, body, status)
		} else if down {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return forgotten || down
	})
	return &answer
}

func TestASessionThatTheServerForgotIsBegunAgain(t *testing.T) {
	for status, body := range map[int]string{
		http.StatusBadRequest: `{"jsonrpc":"2.0","error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`,
		http.StatusNotFound:   `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":"Session not found"}}`,
	} {
		b, present := openFaulty(t)
		present.Store(b.forgets(status, body, false))
		b.expect("echo", `{"text":"after"}`, "after")
	}
}

func TestAnyOtherRefusalKeepsItsWords(t *testing.T) {
	b, present := openFaulty(t)
	present.Store(b.forgets(http.StatusBadRequest, `{"jsonrpc":"2.0","id":1,"error":{"code":-32602,"message":"too long"}}`, false))
	if _, err := b.call("echo", `{}`); err == nil || !strings.Contains(err.Error(), "too long") || strings.Contains(err.Error(), mayHaveRun) {
		t.Errorf("got %v", err)
	}
}

func TestACallFindsAServerAsSoonAsItIsBack(t *testing.T) {
	b, present := openFaulty(t)
	present.Store(b.forgets(http.StatusNotFound, "", true))
	_, err := b.call("echo", `{}`)
	wantError(t, err, "Service Unavailable")
	present.Store(nil)
	b.expect("echo", `{"text":"back"}`, "back")
}

func TestACallThatAGatewayGaveUpOnMayHaveRun(t *testing.T) {
	b, present := openFaulty(t)
	present.Store(b.forgets(http.StatusGatewayTimeout, "", false))
	_, err := b.call("echo", `{}`)
	wantError(t, err, "Gateway Timeout", mayHaveRun)
}
