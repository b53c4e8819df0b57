package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"indus/engine/contract"
)

// judge is an overseer that decides by a function.
type judge struct {
	contract.Overseer
	permit func(contract.Connection) error
	blocks chan string // may be nil
}

func (j judge) Record(block contract.Block) {
	select {
	case j.blocks <- block.Text:
	default:
	}
}

func (j judge) Permit(_ context.Context, connection contract.Connection) error {
	return j.permit(connection)
}

func anyHost(contract.Connection) error { return nil }

// through returns a client that trusts a test server, and goes through a new proxy.
func through(t testing.TB, server *httptest.Server, permit func(contract.Connection) error) *http.Client {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go Serve(t.Context(), listener, judge{permit: permit})
	transport := server.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})
	return &http.Client{Transport: transport}
}

func get(client *http.Client, address string) string {
	response, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "saw ", r.URL.RequestURI()) })

func TestEachRequestIsJudgedAndThenPassedOnUnchanged(t *testing.T) {
	for _, server := range []*httptest.Server{httptest.NewServer(echo), httptest.NewTLSServer(echo)} {
		defer server.Close()
		const path = "/@scope%2fname?a=1;b"
		if got := get(through(t, server, anyHost), server.URL+path); got != "saw "+path {
			t.Errorf("%s: got %q", server.URL, got)
		}
		asked := make(chan contract.Connection, 1)
		got := get(through(t, server, func(connection contract.Connection) error {
			asked <- connection
			return errors.New("no")
		}), server.URL)
		if connection := <-asked; strings.Contains(got, "saw") || !connection.Private || !strings.HasSuffix(server.URL, connection.Host+":"+connection.Port) {
			t.Errorf("%s: got %q, after %+v", server.URL, got, connection)
		}
	}
}

func TestASlowAnswerArrivesAsItIsSentWithItsOwnHeaders(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", "100")
		w.Header()["Content-Type"] = nil
		fmt.Fprintf(w, "%5s", r.Header.Get("X-Forwarded-Proto"))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	request.Header.Set("X-Forwarded-Proto", "https")
	response, err := through(t, server, anyHost).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if start, _ := io.ReadAll(io.LimitReader(response.Body, 5)); string(start) != "https" || response.Header["Content-Type"] != nil {
		t.Errorf("got %q, with %v", start, response.Header)
	}
}

func TestWhyAnAllowedHostWasNotReachedIsRecorded(t *testing.T) {
	users := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusProxyAuthRequired) }))
	defer users.Close()
	t.Setenv("HTTPS_PROXY", strings.Replace(users.URL, "//", "//u:hush@", 1))
	blocks := make(chan string, 1)
	p := &proxy{life: t.Context(), overseer: judge{permit: anyHost, blocks: blocks}}
	p.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodConnect, "198.51.100.1:443", nil))
	close(blocks)
	if got := <-blocks; !strings.Contains(got, "407 Proxy Authentication Required") || strings.Contains(got, "hush") {
		t.Errorf("got %q", got)
	}
}

func TestNameThatLeadsToAPrivateAddressIsJudgedAgain(t *testing.T) {
	name, _ := os.Hostname()
	if found, _ := net.LookupIP(name); len(found) != 1 || !found[0].Equal(net.IPv4(127, 0, 0, 1)) || name == "localhost" {
		t.Skip("this machine has no second name for its loopback")
	}
	server := httptest.NewServer(echo)
	defer server.Close()
	got := get(through(t, server, func(connection contract.Connection) error {
		if connection.Private {
			return errors.New("it is private")
		}
		return nil
	}), strings.Replace(server.URL, "127.0.0.1", name, 1))
	if !strings.Contains(got, "it is private") {
		t.Errorf("got %q", got)
	}
}

func TestTunnelGoesOnThroughTheUsersProxy(t *testing.T) {
	server := httptest.NewTLSServer(echo)
	defer server.Close()
	heard := make(chan string, 1)
	users := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		heard <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		far, _ := net.Dial("tcp", server.Listener.Addr().String())
		near, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(near, "HTTP/1.1 200 OK\r\n\r\n")
		Join(t.Context(), near, far)
	}))
	defer users.Close()
	t.Setenv("HTTPS_PROXY", strings.Replace(users.URL, "//", "//u:p@", 1))
	client := through(t, server, anyHost)
	client.Transport.(*http.Transport).TLSClientConfig.ServerName = "example.com" // the test server's
	if got := get(client, "https://198.51.100.1/x"); got != "saw /x" || <-heard != "CONNECT 198.51.100.1:443 Basic dTpw" {
		t.Errorf("got %q", got)
	}
}

func BenchmarkDownload(b *testing.B) {
	const size = 256 << 20
	chunk := make([]byte, 1<<20)
	large := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(size))
		for range size / len(chunk) {
			_, _ = w.Write(chunk)
		}
	})
	for _, server := range []*httptest.Server{httptest.NewServer(large), httptest.NewTLSServer(large)} {
		defer server.Close()
		scheme, _, _ := strings.Cut(server.URL, ":")
		for name, client := range map[string]*http.Client{"direct": server.Client(), "proxied": through(b, server, anyHost)} {
			b.Run(scheme+"/"+name, func(b *testing.B) {
				b.SetBytes(size)
				for b.Loop() {
					response, err := client.Get(server.URL)
					if err != nil {
						b.Fatal(err)
					}
					_, _ = io.CopyBuffer(struct{ io.Writer }{io.Discard}, response.Body, make([]byte, 100<<10)) // as curl reads
					response.Body.Close()
				}
			})
		}
	}
}
