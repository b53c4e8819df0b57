package http

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"indus/engine/contract"
	"indus/engine/link"
	"indus/engine/link/linktest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// bench is a server of stand-in sessions, named s1, s2 and so on, and its client.
type bench struct {
	t       *testing.T
	url     string
	client  *http.Client
	stop    func()
	opened  chan *linktest.Session
	options chan contract.SessionOptions
}

func start(t *testing.T) *bench {
	listener, host, err := listen("")
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{
		t: t, url: "http://" + listener.Addr().String(), client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
		opened: make(chan *linktest.Session, 9), options: make(chan contract.SessionOptions, 9),
	}
	life, end := context.WithCancel(context.Background())
	s := &server{life: life, sessions: newTable(), defaults: contract.SessionOptions{Choices: contract.Choices{Model: "flag", Mode: "ask"}}}
	s.open = func(_ context.Context, options contract.SessionOptions) (contract.Session, error) {
		session := linktest.Named(fmt.Sprint("s", len(s.sessions.all())+1))
		if options.Resume != "" {
			session = linktest.Named(options.Resume)
		}
		b.opened <- session
		b.options <- options
		return session, nil
	}
	served := make(chan error)
	go func() { served <- s.serve(listener, door{token: "secret", host: host, inside: s.routes()}) }()
	b.stop = sync.OnceFunc(func() {
		end()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(b.stop)
	return b
}

// send takes a request as "METHOD /path", and headers as "Name: value".
func (b *bench) send(ctx context.Context, line, body string, headers ...string) (*http.Response, error) {
	method, path, _ := strings.Cut(line, " ")
	request, _ := http.NewRequestWithContext(ctx, method, b.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer secret")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = request.Header.Get("Host")
	return b.client.Do(request)
}

func (b *bench) expect(line, body string, status int, want string, headers ...string) {
	b.t.Helper()
	response, err := b.send(b.t.Context(), line, body, headers...)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(got), want) {
		b.t.Errorf("%s %q: got %d %s, want %d %s", line, headers, response.StatusCode, got, status, want)
	}
}

// events returns a function that reads the next event of a stream, as "ID TYPE".
func (b *bench) events(id string, headers ...string) func() string {
	response, err := b.send(b.t.Context(), "GET /sessions/"+id+"/events", "", headers...)
	if err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { response.Body.Close() })
	stream := bufio.NewReader(response.Body)
	return func() string {
		var number, data string
		if _, err := fmt.Fscanf(stream, "id: %s\ndata: %s\n\n", &number, &data); err != nil {
			return "end"
		}
		var event contract.Event
		if err := json.Unmarshal([]byte(data), &event); err != nil {
			b.t.Fatal(err)
		}
		return number + " " + string(event.Type)
	}
}

func (b *bench) expectEvents(next func() string, want ...string) {
	b.t.Helper()
	for _, want := range want {
		if got := next(); got != want {
			b.t.Fatalf("got event %q, want %q", got, want)
		}
	}
}

func TestTheDoor(t *testing.T) {
	b := start(t)
	b.expect("GET /health", "", 200, "ok", "Authorization: ")
	for _, token := range []string{"", "Bearer", "Bearer wrong", "Basic secret", "secret"} {
		b.expect("GET /sessions", "", 401, "INDUS_TOKEN", "Authorization: "+token)
		b.expect("GET /health/../sessions", "", 401, "", "Authorization: "+token)
	}
	for _, header := range []string{"Host: rebound.example", "Host: 192.0.2.1", "Origin: http://page.example", "Origin: null", "Origin: http://localhost:1"} {
		b.expect("GET /sessions", "", 403, "error", header)
		b.expect("GET /health", "", 403, "error", header)
	}
	for _, header := range []string{"Host: localhost:9", "Host: [::1]:9", "Origin: " + b.url, "Authorization: bearer secret"} {
		b.expect("GET /sessions", "", 200, "[]", header)
	}
}

func TestASessionFromStartToEnd(t *testing.T) {
	b := start(t)
	b.expect("POST /sessions", `{"model":"body"}`, 200, `"id":"s1"`)
	if options := <-b.options; options.Model != "body" || options.Mode != "ask" || !options.Interactive {
		t.Errorf("options %+v", options)
	}
	next := b.events("s1")
	b.expect("POST /sessions/s1/submit", "\uFEFF{\"input\":\r\n\"hi\"}\r\n", 200, `"text":"hi"`)
	b.expect("GET /sessions", "", 200, `"id":"s1"`)
	b.expect("DELETE /sessions/s1", "", 200, "{}")
	b.expectEvents(next, "1 turn_start", "2 text", "3 turn_end", "end")
	b.expect("POST /sessions/s1/snapshot", "", 404, "not found")
}

func TestATurnOutlivesItsClientWhoseEventsResume(t *testing.T) {
	b := start(t)
	b.expect("POST /sessions", "", 200, "s1")
	ctx, drop := context.WithCancel(t.Context())
	dropped := make(chan error)
	go func() {
		_, err := b.send(ctx, "POST /sessions/s1/submit", `{"input":"ask"}`)
		dropped <- err
	}()
	b.expectEvents(b.events("s1"), "1 turn_start", "2 ask")
	drop()
	<-dropped
	b.expect("POST /sessions/s1/submit", `{"input":"another"}`, 409, "working")
	b.expect("POST /sessions/s1/answer", `{"id":"a1","value":"yes"}`, 200, "")
	b.expectEvents(b.events("s1", "Last-Event-ID: 2"), "3 text", "4 turn_end")
}

func TestASessionAnswersToItsOldIDUntilAnotherTakesIt(t *testing.T) {
	b := start(t)
	b.expect("POST /sessions", "", 200, "s1")
	b.expect("POST /sessions/s1/new", "", 200, "s1-next")
	b.expect("POST /sessions/s1-next/rename", `{"title":"moved"}`, 200, "")
	b.expect("POST /sessions/s1/snapshot", "", 200, `"title":"moved"`)
	b.expect("POST /sessions", `{"session":"s1"}`, 200, `"id":"s1"`)
	b.expect("DELETE /sessions/s1-next", "", 200, "")
	b.expect("POST /sessions/s1/snapshot", "", 200, `"title":""`)
}

func TestABadRequestGetsItsStatusAndTheServerGoesOn(t *testing.T) {
	b := start(t)
	b.expect("POST /sessions", `{"modle":"x"}`, 400, "modle")
	b.expect("POST /sessions", "null", 200, "s1")
	b.expect("POST /sessions/s1/submit", "{oops", 400, "not JSON")
	b.expect("POST /sessions/s1/rename", `{"title":5}`, 400, "-32602")
	b.expect("POST /sessions/s1/fly", "", 404, "-32601")
	b.expect("GET /sessions/s1/submit", "", 405, "")
	b.expect("GET /sessions/s1/events", "", 400, "Last-Event-ID", "Last-Event-ID: x")
	b.expect("POST /sessions/s1/submit", strings.Repeat(" ", link.MaxRequest+1), 413, "over 32 MiB")
	b.expect("POST /sessions/s1/submit", `{"input":"hi"}`, 200, "done")
}

func TestAStalledClientHoldsUpNeitherTheSessionNorTheShutdown(t *testing.T) {
	b := start(t)
	b.expect("POST /sessions", "", 200, "s1")
	session := <-b.opened
	b.events("s1")
	for range 200 {
		session.Emit(contract.Event{Type: contract.EventText, Delta: strings.Repeat("x", 100_000)})
	}
	b.expect("POST /sessions/s1/submit", `{"input":"hi"}`, 200, "done")
	if b.stop(); !session.Closed() {
		t.Error("the session outlived the server")
	}
}
