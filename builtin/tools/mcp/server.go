package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/process/resident"
)

const (
	patience       = 10 * time.Second // how long a run waits for the first start of a server that has no timeout
	defaultTimeout = 5 * time.Minute
)

// mayHaveRun follows the error of a call that got no answer.
const mayHaveRun = "The call may have taken effect, so check before repeating it"

// server is one mcp block, through all its restarts. What it listed stays on offer while it is down.
type server struct {
	block    *dsl.MCP
	options  contract.ServiceOptions
	keeper   *resident.Keeper[*connection]
	started  <-chan struct{}
	deadline time.Time
	calls    calls
	folders  func() []string // where a local server's relative paths may start

	listing sync.Mutex // so that an older catalog never replaces a newer one
	catalog atomic.Pointer[catalog]
}

func start(block *dsl.MCP, options contract.ServiceOptions) *server {
	s := &server{block: block, options: options, deadline: time.Now().Add(cmp.Or(block.Exec.Timeout, patience))}
	s.catalog.Store(&catalog{})
	s.folders = sync.OnceValue(s.findFolders)
	s.keeper = resident.Keep(s.connect)
	s.started = s.keeper.Start()
	return s
}

func (s *server) await(ctx context.Context) {
	select {
	case <-s.started:
	case <-ctx.Done():
	case <-time.After(time.Until(s.deadline)):
	}
}

func (s *server) timeout() time.Duration { return cmp.Or(s.block.Exec.Timeout, defaultTimeout) }

// limit applies the block's timeout to work that no session is waiting on.
func (s *server) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, s.timeout(), errSilent(s.timeout()))
}

func (s *server) connect(life context.Context) (*connection, error) {
	if _, err := s.block.Wanted(s.options.Scope); err != nil {
		return nil, err
	}
	carrier, err := s.open()
	if err != nil {
		return nil, err
	}
	ctx, cancel := s.limit(life)
	defer cancel()
	session, err := carrier.connect(ctx, s.newClient(life))
	if err != nil {
		return nil, carrier.Explain(cmp.Or(context.Cause(ctx), err))
	}
	conn := &connection{session, carrier}
	if err := s.list(ctx, session); err != nil {
		defer conn.Close()
		return nil, carrier.Explain(cmp.Or(context.Cause(ctx), err))
	}
	return conn, nil
}

func (s *server) newClient(life context.Context) *sdk.Client {
	relist := func(session *sdk.ClientSession) { _ = s.list(life, session) } // if that fails, the last catalog stands
	return sdk.NewClient(&sdk.Implementation{Name: "indus", Version: s.options.Version}, &sdk.ClientOptions{
		// No roots: a file server would take them in place of the folders that the user gave it.
		Capabilities: &sdk.ClientCapabilities{
			Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{}},
		},
		ElicitationHandler: func(ctx context.Context, request *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return s.elicit(ctx, request.Params), nil
		},
		ProgressNotificationHandler: s.calls.progress,
		ToolListChangedHandler:      func(_ context.Context, request *sdk.ToolListChangedRequest) { relist(request.Session) },
		PromptListChangedHandler:    func(_ context.Context, request *sdk.PromptListChangedRequest) { relist(request.Session) },
	})
}

// request is one exchange with a server.
type request func(call *call, session *sdk.ClientSession) (contract.Output, error)

// send makes a request for a caller, which may be nil. It is sent again only when the server has said that it did not run it.
func (s *server) send(ctx context.Context, caller contract.Caller, do request) (contract.Output, error) {
	call, end := s.calls.begin(ctx, caller, s.timeout())
	defer end()
	s.keeper.Retry() // the server has worked before, and may be back
	output, err := s.attempt(call, do)
	if errors.Is(err, sdk.ErrSessionMissing) {
		output, err = s.attempt(call, do)
	}
	if pages := pagesToVisit(err); len(pages) > 0 {
		if err = s.visit(call.ctx, pages); err == nil {
			output, err = s.attempt(call, do)
		}
	}
	if err != nil {
		return output, fmt.Errorf("the MCP server %q failed: %w", s.block.Name, err)
	}
	return output, nil
}

func (s *server) attempt(call *call, do request) (contract.Output, error) {
	conn, err := s.keeper.Get(call.ctx)
	if err != nil {
		return contract.Output{}, err
	}
	output, err := do(call, conn.session)
	refusal, refused := errors.AsType[*jsonrpc.Error](err)
	switch {
	case err == nil:
		return output, nil
	case call.ctx.Err() != nil:
		return output, fmt.Errorf("%w. %s", conn.carrier.Quote(context.Cause(call.ctx)), mayHaveRun)
	case refused && refusal.Code == codeTransport && mayHaveArrived(err):
		return output, fmt.Errorf("%w. %s", conn.carrier.Quote(err), mayHaveRun)
	case refused && !errors.Is(err, sdk.ErrSessionMissing):
		return output, withoutAddress(err, s.block.URL)
	}
	err = conn.carrier.Explain(err)
	s.keeper.Drop(conn, err)
	return output, fmt.Errorf("%w. %s; the server will be started again", err, mayHaveRun)
}
