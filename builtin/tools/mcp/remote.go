package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"indus/dsl"
	"indus/engine/models/oauth"
)

// sseVersion is the newest version of the protocol that the SSE transport carries.
const sseVersion = "2025-11-25"

// codeTransport is the code of the SDK's own error for a request that failed on its way, or with a status such as 504.
const codeTransport = -32005

// remote carries a connection over HTTP.
type remote struct {
	server *server
	home   *url.URL
	pool   *http.Transport
	status atomic.Int64 // of the last response

	streams context.Context // SSE's stream lasts as long as this
	release context.CancelFunc
}

func newRemote(s *server) (*remote, error) {
	home, err := url.Parse(s.block.URL)
	if err != nil {
		return nil, errors.New("its url is not valid")
	}
	r := &remote{server: s, home: home, pool: http.DefaultTransport.(*http.Transport).Clone()}
	r.streams, r.release = context.WithCancel(context.Background())
	return r, nil
}

// connect tries streamable HTTP, and then SSE if the server answers a POST as those of the older transport do.
func (r *remote) connect(ctx context.Context, client *sdk.Client) (*sdk.ClientSession, error) {
	block, web := r.server.block, &http.Client{Transport: r, CheckRedirect: endLoop}
	var first error
	if block.Transport != dsl.TransportSSE {
		session, err := client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: block.URL, HTTPClient: web}, nil)
		older := []int64{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}
		if err == nil || block.Transport == dsl.TransportHTTP || !slices.Contains(older, r.status.Load()) {
			return session, err
		}
		first = err
	}
	defer context.AfterFunc(ctx, r.release)()
	session, err := client.Connect(r.streams, &sdk.SSEClientTransport{Endpoint: block.URL, HTTPClient: web}, &sdk.ClientSessionOptions{ProtocolVersion: sseVersion})
	if err != nil && first != nil {
		err = fmt.Errorf("%w; and over SSE: %w", first, err)
	}
	return session, err
}

// endLoop limits redirects. RoundTrip refuses one that leads elsewhere.
func endLoop(_ *http.Request, earlier []*http.Request) error {
	if len(earlier) > 5 {
		return plainError("it redirects again and again")
	}
	return nil
}

// RoundTrip sends a request with the block's headers, or else with the token of a sign-in. Neither goes to an
// address that the user did not name, whether a redirect leads there or SSE's first event does.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; to.Host != r.home.Host || to.Scheme != r.home.Scheme {
		return nil, plainError(fmt.Sprintf("it redirects to %s://%s; if that is right, make it the url", to.Scheme, to.Host))
	}
	// The headers are evaluated for each request, since a credential may have expired.
	headers, err := r.server.block.Headers.Map(r.server.options.Scope)
	if err != nil {
		return nil, err
	}
	request = request.Clone(request.Context())
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	send := r.sendSignedIn
	if request.Header.Get("Authorization") != "" {
		send = r.pool.RoundTrip
	}
	response, err := send(request)
	if err != nil {
		return nil, err
	}
	r.status.Store(int64(response.StatusCode))
	if request.Header.Get("Mcp-Session-Id") != "" {
		markForgotten(response)
	}
	if err := r.refusal(response); err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	return response, nil
}

// markForgotten makes a bare 404 of an answer which says that the session is unknown, as after a server's restart.
// The SDK knows only that form. Servers also send a 404 with an error in it, or a 400 that names the session's ID.
func markForgotten(response *http.Response) {
	if response.StatusCode != http.StatusBadRequest && response.StatusCode != http.StatusNotFound {
		return
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 64<<10)) // the status says enough without it
	_ = response.Body.Close()
	if response.StatusCode == http.StatusNotFound || bytes.Contains(bytes.ToLower(body), []byte("session id")) {
		response.StatusCode, body = http.StatusNotFound, nil
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
}

// mayHaveArrived reports whether a request that failed on its way may have been run all the same.
func mayHaveArrived(failure error) bool {
	_, refused := errors.AsType[plainError](failure)
	network, ok := errors.AsType[*net.OpError](failure)
	return !refused && (!ok || network.Op != "dial")
}

// sendSignedIn adds the stored token, if there is one. A token that is refused is renewed, once.
func (r *remote) sendSignedIn(request *http.Request) (*http.Response, error) {
	token, err := r.token("")
	if err != nil {
		return nil, err
	}
	if token == "" {
		return r.pool.RoundTrip(request)
	}
	again := request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := r.pool.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	if token, err = r.token(token); err == nil && token == "" {
		return response, nil
	}
	_ = response.Body.Close()
	if err == nil && again.GetBody != nil {
		again.Body, err = again.GetBody()
	}
	if err != nil {
		return nil, err
	}
	again.Header.Set("Authorization", "Bearer "+token)
	return r.pool.RoundTrip(again)
}

// token returns one other than the refused one, or "" if the user is not signed in.
func (r *remote) token(refused string) (string, error) {
	options := r.server.options
	token, err := oauth.ServerAccount(options.Dirs, r.server.block.URL).Token(refused)
	if errors.Is(err, oauth.ErrSignedOut) {
		return "", nil
	}
	if options.Conceal != nil {
		options.Conceal(token)
	}
	return token, err
}

// refusal says what to do about a response that asks for a sign-in. It is nil for any other.
func (r *remote) refusal(response *http.Response) error {
	target := r.server.block.Name
	if r.server.options.Program.MCPs.Get(target) == nil {
		target = "URL" // a flag or an editor gave it
	}
	switch challenge := response.Header.Get("WWW-Authenticate"); {
	case response.StatusCode == http.StatusUnauthorized:
		return plainError(fmt.Sprintf("it answers 401 Unauthorized. Sign in with `indus signin --mcp %s`, or give it a token in the block's headers", target))
	case response.StatusCode == http.StatusForbidden && strings.Contains(challenge, "insufficient_scope"):
		return plainError(fmt.Sprintf("it wants a permission that the sign-in lacks (%.200s). Add that to the scopes of the block's oauth, and run `indus signin --mcp %s`",
			oneLine(challenge), target))
	}
	return nil
}

func (r *remote) Explain(failure error) error {
	r.release()
	r.pool.CloseIdleConnections()
	return r.Quote(failure)
}

func (r *remote) Quote(failure error) error { return withoutAddress(failure, r.server.block.URL) }

// plainError says all that there is to say, so what the HTTP client and the SDK wrap it in is left out.
type plainError string

func (e plainError) Error() string { return string(e) }

// withoutAddress leaves only the host of a server's URL in an error, since the rest may hold a key.
func withoutAddress(failure error, address string) error {
	parsed, err := url.Parse(address)
	if failure == nil || err != nil || address == "" {
		return failure
	}
	if plain, ok := errors.AsType[plainError](failure); ok {
		return plain
	}
	words := failure.Error()
	if sent, ok := errors.AsType[*url.Error](failure); ok && sent.URL != "" { // over SSE, requests go to an address with a session in it
		words = strings.ReplaceAll(words, sent.URL, parsed.Host)
	}
	return reworded{failure, strings.ReplaceAll(words, address, parsed.Host)}
}

type reworded struct {
	error
	words string
}

func (r reworded) Error() string { return r.words }
func (r reworded) Unwrap() error { return r.error }
