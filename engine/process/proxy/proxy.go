// Package proxy is the one way out of the workspace sandbox: an HTTP proxy, for one
// program, that has each host judged before it so much as looks the name up.
package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"indus/engine/contract"
	"indus/engine/policy/addresses"
)

// Environment returns the variables that send programs to the proxy at an address,
// and keep them on their own loopback.
func Environment(address net.Addr) []string {
	var variables []string
	set := func(name, value string) {
		variables = append(variables, name+"="+value, strings.ToLower(name)+"="+value)
	}
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		set(name, "http://"+address.String())
	}
	set("NO_PROXY", "localhost,127.0.0.1,::1,0.0.0.0")
	return variables
}

// Serve serves a listener until ctx ends, and then closes it and every connection.
func Serve(ctx context.Context, listener net.Listener, overseer contract.Overseer) {
	p := &proxy{life: ctx, overseer: overseer}
	p.transport = &http.Transport{Proxy: p.route, DialContext: p.dial, DisableCompression: true}
	server := &http.Server{Handler: p, ErrorLog: silent, BaseContext: func(net.Listener) context.Context { return ctx }}
	context.AfterFunc(ctx, func() { server.Close() })
	_ = server.Serve(listener)
	p.transport.CloseIdleConnections()
}

// silent keeps net/http's complaints off the user's terminal.
var silent = log.New(io.Discard, "", 0)

type proxy struct {
	life      context.Context // a question outlasts the connection that raised it, as clients give up and try again
	overseer  contract.Overseer
	transport *http.Transport
	public    sync.Map // the names that have been looked up for the user's proxy, and are not private
}

// refusal is an error of the policy's, as opposed to the network's.
type refusal struct{ error }

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		r.URL.Scheme = "https"
	case r.URL.Scheme != "http" && r.URL.Scheme != "https":
		http.Error(w, "This is the sandbox's proxy. It takes CONNECT, or a whole http:// address.", http.StatusBadRequest)
		return
	}
	fail := func(w http.ResponseWriter, _ *http.Request, err error) {
		status, text := http.StatusBadGateway, fmt.Sprintf("The sandbox's proxy did not connect to %s: %v", r.URL.Host, err)
		if errors.As(err, new(refusal)) {
			status = http.StatusForbidden
		} else if r.Context().Err() == nil { // of a tunnel that fails, clients show only the status
			p.overseer.Record(contract.Block{Text: text + ". The host is allowed, so this is a fault of the network."})
		}
		http.Error(w, text, status)
	}
	destination, err := p.admit(r.URL)
	if err != nil {
		fail(w, r, err)
		return
	}
	r = r.WithContext(context.WithValue(r.Context(), destinationKey{}, destination))
	if r.Method == http.MethodConnect {
		if err := p.tunnel(w, r); err != nil {
			fail(w, r, err)
		}
		return
	}
	forward := httputil.ReverseProxy{
		Rewrite: restore, Transport: p.transport, BufferPool: bufferPool{}, ErrorHandler: fail, ErrorLog: silent,
		FlushInterval: -1, // at once, or a slow answer would look like none
	}
	w.Header()["Content-Type"] = nil // or net/http would guess one
	forward.ServeHTTP(w, r)
}

// restore puts back what httputil takes from a request, as a proxy in front of a server should.
func restore(request *httputil.ProxyRequest) {
	request.Out.URL.RawQuery = request.In.URL.RawQuery
	for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
		request.Out.Header[name] = request.In.Header[name]
	}
}

// admit has a URL's host judged by its name, and finds the way to it.
func (p *proxy) admit(target *url.URL) (*destination, error) {
	connection := contract.Connection{Host: target.Hostname(), Port: target.Port(), Scheme: target.Scheme}
	if !plainHost(connection.Host) || strings.HasPrefix(connection.Port, "0") {
		return nil, refusal{errors.New("that is no host and port")}
	}
	usual := map[string]string{"http": "80", "https": "443"}[target.Scheme]
	if connection.Port == usual {
		connection.Port = ""
	}
	connection.Private = addresses.PlainlyPrivate(connection.Host)
	if err := p.overseer.Permit(p.life, connection); err != nil {
		return nil, refusal{err}
	}
	d := &destination{Connection: connection, address: net.JoinHostPort(connection.Host, cmp.Or(connection.Port, usual))}
	return d, p.findUpstream(d, target)
}

// plainHost reports whether a name is safe to show, and means the same to a rule as to a resolver.
func plainHost(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:"
	return name != "" && len(name) <= 253 && strings.Trim(name, allowed) == "" && !strings.Contains(name, "..")
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) error {
	far, err := p.connect(r.Context())
	if err != nil {
		return err
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	defer near.Close()
	// From here on a failure shows as a connection that closes.
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(far, buffered, int64(buffered.Reader.Buffered()))
	Join(p.life, near, far)
	return nil
}

// Join copies each connection to the other until both have ended, or ctx has.
func Join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil {
			_ = half.CloseWrite()
		} else {
			closeBoth()
		}
	}
	var passing sync.WaitGroup
	passing.Go(func() { pass(a, b) })
	pass(b, a)
	passing.Wait()
}

// bufferPool has larger buffers than httputil's own, which halve the speed of a download.
type bufferPool struct{}

func (bufferPool) Get() []byte  { return buffers.Get().(*[256 << 10]byte)[:] }
func (bufferPool) Put(b []byte) { buffers.Put((*[256 << 10]byte)(b)) }

var buffers = sync.Pool{New: func() any { return new([256 << 10]byte) }}
