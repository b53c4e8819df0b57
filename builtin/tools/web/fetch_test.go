package web

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"indus/engine/contract"
)

// TestMain sets a proxy of its own for every name but direct.test. Loopback addresses never use one.
func TestMain(m *testing.M) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "proxied ", r.URL) }))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "NO_PROXY": "direct.test"} {
		os.Setenv(name, value)
		os.Setenv(strings.ToLower(name), value)
	}
	m.Run()
}

// answerNames is a name server in memory. It has every name at 127.0.0.1, but for public.test, which it does not know.
func answerNames(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() {
		defer server.Close()
		var size uint16
		_ = binary.Read(server, binary.BigEndian, &size)
		query := make([]byte, size)
		_, _ = io.ReadFull(server, query)
		var message dnsmessage.Message
		if message.Unpack(query) != nil {
			return
		}
		message.Response, message.Authoritative = true, true
		if question := message.Questions[0]; question.Type == dnsmessage.TypeA && !strings.HasPrefix(question.Name.String(), "public.test") {
			header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
			message.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
		}
		answer, _ := message.Pack()
		_, _ = server.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
	}()
	return client, nil
}

// judge records what a fetch asks for, and refuses a URL that holds its word.
type judge struct {
	contract.Caller
	refuses string
	asked   []string
}

func (j *judge) Permit(_ context.Context, reach contract.Reach) error {
	j.asked = append(j.asked, fmt.Sprint(reach.URL, " private=", reach.Private))
	if j.refuses != "" && strings.Contains(reach.URL, j.refuses) {
		return errors.New("denied")
	}
	return nil
}

// fetch returns the result as a model would see it.
func (j *judge) fetch(t *testing.T, address string) string {
	quoted, _ := json.Marshal(address)
	tool := Fetch{resolver: &net.Resolver{PreferGo: true, Dial: answerNames}}
	output, err := tool.Run(t.Context(), &contract.Use{Args: []byte(`{"url": ` + string(quoted) + `}`), Caller: j})
	if err != nil {
		return "error: " + err.Error()
	}
	if output.Failed {
		return "failed: " + output.Text
	}
	return output.Text
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestWhatIsServedBecomesText(t *testing.T) {
	const article = `<html><head><title>T</title><style>p {}</style></head><body><nav><a href="/">Home</a></nav>
		<h1>Guide</h1><script>alert(1)</script><p>See <a href="next.html">more</a>.</p><pre><code class="language-go">a &lt; b</code></pre>
		<table><tr><th>k</th></tr><tr><td>v</td></tr></table></body></html>`
	for _, test := range []struct{ kind, body, want string }{
		{"text/html", article, "# Guide\n\nSee [more](SERVER/docs/next.html).\n\n```go\na < b\n```\n\n| k |\n|---|\n| v |"},
		{"text/html; charset=iso-8859-1", "<p>caf\xe9</p>", "café"},
		{"text/html", "<meta charset=shift_jis><p>\x8c\xea</p>", "語"},
		{"text/plain", strings.Repeat("a", 2000) + "é", strings.Repeat("a", 2000) + "é"},
		{"text/markdown", "\uFEFF# <b>Kept</b>", "# <b>Kept</b>"},
		{"application/json", `{"a": "<b>"}`, `{"a": "<b>"}`},
		{"application/pdf", "%PDF-1.7\x00", "error: SERVER/docs/page holds application/pdf, not text"},
		{"text/plain", "", "[HTTP 200 OK]\n"},
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", test.kind)
			fmt.Fprint(w, test.body)
		})
		if got := strings.ReplaceAll((&judge{}).fetch(t, server+"/docs/page"), server, "SERVER"); got != test.want {
			t.Errorf("%s: got %q, want %q", test.kind, got, test.want)
		}
	}
}

func TestErrorPageFailsAndIsStillShown(t *testing.T) {
	if got := (&judge{}).fetch(t, serve(t, http.NotFound)); got != "failed: [HTTP 404 Not Found]\n404 page not found\n" {
		t.Errorf("got %q", got)
	}
}

func TestEndlessPageIsCutShort(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			fmt.Fprint(w, strings.Repeat("more ", 10_000))
		}
	})
	if got := (&judge{}).fetch(t, server); !strings.HasPrefix(got, "[only the first 5 MiB was fetched]\nmore") || len(got) > longestPage+100 {
		t.Errorf("got %d bytes: %.60q", len(got), got)
	}
}

func TestPageNestedWithoutEndIsRefused(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("<div>", 500_000)) })
	if got := (&judge{}).fetch(t, server); !strings.HasPrefix(got, "error: ") {
		t.Errorf("got %.60q", got)
	}
}

func TestEachRedirectIsJudgedAgain(t *testing.T) {
	var served atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		next, ok := map[string]string{"/one": "/two", "/two": "/three", "/loop": "/loop", "/file": "file:///notes"}[r.URL.Path]
		if ok {
			http.Redirect(w, r, next, http.StatusFound)
			return
		}
		served.Add(1)
		fmt.Fprint(w, "arrived")
	})
	open := &judge{}
	got := open.fetch(t, server+"/one")
	if got != "[redirected to "+server+"/three]\narrived" || !slices.Equal(open.asked, []string{server + "/two private=true", server + "/three private=true"}) {
		t.Errorf("got %q, having asked %q", got, open.asked)
	}
	for path, want := range map[string]string{"/one": "/three: denied", "/loop": "more than 5 times", "/file": "not a web address"} {
		if got := (&judge{refuses: "three"}).fetch(t, server+path); !strings.HasSuffix(got, want) || served.Load() != 1 {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestNameThatLeadsToAPrivateAddressIsCaughtAsItIsDialled(t *testing.T) {
	var served atomic.Int32
	address := strings.Replace(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		served.Add(1)
		fmt.Fprint(w, "inside")
	}), "127.0.0.1", "direct.test", 1)

	strict := &judge{refuses: "direct"}
	if got := strict.fetch(t, address); !strings.HasSuffix(got, "denied") || served.Load() != 0 || !slices.Equal(strict.asked, []string{address + " private=true"}) {
		t.Errorf("got %q, having asked %q", got, strict.asked)
	}
	if got := (&judge{}).fetch(t, address); got != "inside" {
		t.Errorf("once allowed, got %q", got)
	}
}

func TestProxyIsUsedButIsNoWayRoundTheCheck(t *testing.T) {
	strict := &judge{refuses: "test"}
	if got := strict.fetch(t, "http://public.test/a"); got != "proxied http://public.test/a" {
		t.Errorf("got %q", got)
	}
	if got := strict.fetch(t, "http://inside.test/a"); !strings.HasSuffix(got, "denied") {
		t.Errorf("got %q", got)
	}
}

func TestOnlyWebAddressesAreTaken(t *testing.T) {
	for _, address := range []string{"", "example.com", "file:///notes", "ftp://example.com", "http://", "http://a b"} {
		_, err := Fetch{}.Reach(&contract.Use{Args: []byte(`{"url": "` + address + `"}`)})
		if err == nil || !strings.Contains(err.Error(), "https://") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
