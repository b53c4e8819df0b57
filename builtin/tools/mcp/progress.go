package mcp

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"indus/engine/contract"
)

// progress takes a shared server's reports to the session whose call they are about.
type progress struct {
	mu      sync.Mutex
	calls   int
	callers map[string]contract.Caller
}

// follow returns the token for a call. Nothing is reported once done has returned.
func (p *progress) follow(caller contract.Caller) (token string, done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.callers == nil {
		p.callers = map[string]contract.Caller{}
	}
	p.calls++
	token = strconv.Itoa(p.calls)
	p.callers[token] = caller
	return token, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.callers, token)
	}
}

func (p *progress) notify(_ context.Context, request *sdk.ProgressNotificationClientRequest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	report := request.Params
	token, _ := report.ProgressToken.(string)
	switch caller := p.callers[token]; {
	case caller == nil:
	case report.Message != "":
		caller.Progress(report.Message + "\n")
	case report.Total > 0:
		caller.Progress(fmt.Sprintf("%g of %g\n", report.Progress, report.Total))
	}
}
