// Package wire holds what the wire formats share: sending a request, reading its
// event stream, assembling the reply, and classing a failure.
package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
	"time"

	"indus/dsl"
	"indus/engine/contract"
)

const maxErrorBytes = 64 << 10

var sharedClient = sync.OnceValue(func() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 30 * time.Second,
			ReadBufferSize:      16 << 10,
		},
		// A redirect would carry the key to a host that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
})

// Client talks to one provider. It is safe for concurrent use.
type Client struct {
	contract.Endpoint
	answered atomic.Bool
	last     atomic.Pointer[prefix]
}

// NewClient returns a client that has opened nothing yet.
func NewClient(endpoint contract.Endpoint) *Client { return &Client{Endpoint: endpoint} }

// Post sends a JSON body. Sign puts the provider's key, if it has one, in the headers.
func (c *Client) Post(ctx context.Context, url string, body []byte, sign func(header http.Header, key string)) (*Stream, error) {
	return c.Send(ctx, http.MethodPost, url, body, sign)
}

// Bearer signs a request in the usual way.
func Bearer(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

// Send makes one request. Any answer but a success is a *contract.Fault.
func (c *Client) Send(ctx context.Context, method, url string, body []byte, sign func(header http.Header, key string)) (*Stream, error) {
	if c.Block.BaseURL == "" {
		return nil, Fatal("its provider (%s) needs a base_url", dsl.Where(c.Block.Range))
	}
	key, declared, err := c.Auth(ctx)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, Fatal("cannot use its base_url: %v", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "indus")
	request.Header["Idempotency-Key"] = nil // not sent; it lets net/http replace a kept connection that the server has closed
	sign(request.Header, key)
	for name, value := range declared {
		request.Header.Set(name, value)
	}

	stream := newStream(ctx, c.Block.IdleTimeout)
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { stream.conn = got.Conn }}
	response, err := sharedClient().Do(request.WithContext(httptrace.WithClientTrace(stream.ctx, trace)))
	if err != nil {
		defer stream.Close()
		return nil, c.unsent(stream, err)
	}
	c.answered.Store(true)
	stream.body = response.Body
	if response.StatusCode >= http.StatusMultipleChoices {
		defer stream.Close()
		text, _ := io.ReadAll(io.LimitReader(stream, maxErrorBytes))
		fault := Classify(response.StatusCode, response.Header, text)
		if fault.Status == http.StatusNotFound {
			fault.Message += " at " + request.URL.Path + ". Check the model's name, and the provider's base_url: it ends in /v1 for the OpenAI formats alone"
		}
		return nil, fault
	}
	return stream, nil
}

// unsent classes a request that got no answer. A server that has answered before
// may be restarting; one that was never reached is most likely not there.
func (c *Client) unsent(stream *Stream, err error) error {
	var failed *net.OpError
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, &failed) && failed.Op != "dial"
	if hungUp || c.answered.Load() || stream.ctx.Err() != nil {
		return stream.broken(err)
	}
	return Fatal("cannot reach %s: %v. Check that the server is running, and the provider's base_url", c.Block.BaseURL, errors.Unwrap(err))
}
