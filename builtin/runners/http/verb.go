package http

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"indus/engine/boot"
)

const (
	tokenVariable = "INDUS_TOKEN"
	loopback      = "127.0.0.1"
	// lastWords is how long clients have to read the end of their sessions.
	lastWords = 2 * time.Second
)

// Verb is "indus serve".
func Verb() boot.Verb {
	return boot.Verb{
		Name:     "serve",
		Usage:    "Serve sessions over HTTP, with server-sent events",
		Flags:    []cli.Flag{&cli.StringFlag{Name: "listen", Usage: "listen on `ADDR`, as PORT or HOST:PORT (default: a free port on loopback)"}},
		Sessions: true,
		Run:      run,
	}
}

func run(ctx context.Context, call *boot.Call) error {
	if len(call.Args) > 0 {
		return boot.Usagef("serve takes no arguments; an address goes after --listen")
	}
	token := strings.TrimSpace(os.Getenv(tokenVariable))
	os.Unsetenv(tokenVariable) // with it, a command of the agent's could answer its own questions

	listener, host, err := listen(call.Flags.String("listen"))
	if err != nil {
		return boot.Usagef("--listen: %w", err)
	}
	defer listener.Close()
	engine, err := call.Engine(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(call.Stdout, "http://%s\n", listener.Addr())
	if token == "" {
		token = rand.Text()
		fmt.Fprintf(call.Stdout, "%s=%s\n", tokenVariable, token)
	}
	public := !listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if public {
		call.Warn("listening beyond loopback, without TLS: whoever sees the token can run commands as you")
	}
	call.WarnOfConfig(engine.Program())

	s := &server{life: ctx, open: engine.Open, defaults: call.Invocation.Options, sessions: newTable()}
	return s.serve(listener, door{token: token, host: host, public: public, inside: s.routes()})
}

func listen(address string) (listener net.Listener, host string, err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, "", err
	}
	host = cmp.Or(host, loopback)
	listener, err = net.Listen("tcp", net.JoinHostPort(host, cmp.Or(port, "0")))
	return listener, host, err
}

// serve answers until the server's life ends. It then closes the sessions, which ends their streams.
func (s *server) serve(listener net.Listener, handler http.Handler) error {
	web := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-s.life.Done():
	}
	err = errors.Join(err, s.sessions.close())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.life), lastWords)
	defer cancel()
	_ = web.Shutdown(ctx) // a client that is still not done is cut off
	return err
}
