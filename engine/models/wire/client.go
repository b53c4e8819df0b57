// Package wire holds what the wire formats share. A request passes three parts, and a
// cloud that serves other vendors' formats changes only the last two, through a contract.Carrier:
//
//	the codec    a format's package writes an Envelope with Body, and reads events into a Draft
//	the signer   sign.go gives the envelope an address, and signs the whole request
//	the framing  events.go cuts the response into events
package wire

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"indus/engine/contract"
)

const (
	maxErrorBytes = 64 << 10
	writeBytes    = 32 << 10 // most requests then go out in one write
)

var sharedClient = sync.OnceValue(func() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 32,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 30 * time.Second,
			ReadBufferSize:      readBytes,
			WriteBufferSize:     writeBytes,
		},
		// A redirect would carry the key to a host that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
})

// Client talks to one provider. It is safe for concurrent use.
type Client struct {
	contract.Endpoint
	answered    atomic.Bool
	prefixCache atomic.Pointer[prefixCache]
}

// NewClient returns a client that has opened nothing yet.
func NewClient(endpoint contract.Endpoint) *Client { return &Client{Endpoint: endpoint} }

// Send makes one request. Any answer but a success is a *contract.Fault.
func (c *Client) Send(ctx context.Context, envelope contract.Envelope) (*Stream, error) {
	request, err := c.prepare(ctx, envelope)
	if err != nil {
		return nil, err
	}
	stream := newStream(ctx, c.Block.IdleTimeout)
	if c.Carrier.Framing != nil {
		stream.framing = c.Carrier.Framing
	}
	response, err := sharedClient().Do(request.WithContext(stream.ctx))
	if err != nil {
		defer stream.Close()
		return nil, c.unsent(request, stream, err)
	}
	c.answered.Store(true)
	stream.body = response.Body
	if response.StatusCode >= http.StatusMultipleChoices {
		defer stream.Close()
		text, _ := io.ReadAll(io.LimitReader(stream, maxErrorBytes))
		fault := Classify(response.StatusCode, response.Header, withoutSecrets(text, request))
		if fault.Status == http.StatusNotFound {
			fault.Message += " at " + request.URL.Path + ". Check the model's name, and the provider's base_url: it ends in /v1 for the OpenAI formats alone"
		}
		return nil, fault
	}
	return stream, nil
}

// unsent classes a request that got no answer. A server that has answered before
// may be restarting; one that was never reached is most likely not there.
func (c *Client) unsent(request *http.Request, stream *Stream, err error) error {
	if fault := untrusted(request.URL.Host, err); fault != nil {
		return fault
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address, whose query may hold a secret
	}
	var failed *net.OpError
	hungUp := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.As(err, &failed) && failed.Op != "dial"
	if hungUp || c.answered.Load() || stream.ctx.Err() != nil {
		return stream.broken(err)
	}
	return Fatal("cannot reach %s: %v. Check that the server is running, and the provider's base_url", request.URL.Scheme+"://"+request.URL.Host, err)
}
