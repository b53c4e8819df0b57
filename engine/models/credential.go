package models

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/models/keys"
	"indus/engine/models/wire"
)

const (
	credentialTimeout = time.Minute
	maxComplaintBytes = 400
	ownCredential     = "its credential block" // as the source of a key
)

// credential is the last secret that a credential block printed.
type credential struct {
	running chan struct{} // full while its program runs; a mutex could not be given up on
	secret  string        // guarded by the catalog's mutex, as the rest are
	fetched time.Time
	refused string // the last secret that a server refused
}

// Credential returns a credential's secret, running its program on first use and after its ttl.
func (c *Catalog) Credential(name string) (string, error) {
	return c.credential(context.Background(), name, nil)
}

// credential is told which others are waiting for it, since one's env may name another.
func (c *Catalog) credential(ctx context.Context, name string, waiting []string) (string, error) {
	block := c.options.Program.Credentials.Get(name)
	switch {
	case block == nil:
		return "", fmt.Errorf("credential %q is not declared", name)
	case slices.Contains(waiting, name):
		return "", fmt.Errorf("credential %q needs itself", name)
	}
	return c.secretOf(ctx, block, waiting)
}

// runOwnCredential gives a pass the secret that its provider's credential block prints, if that applies.
func (c *Catalog) runOwnCredential(ctx context.Context, provider *dsl.Provider, issued *pass) error {
	own := provider.Credential
	if applies, err := own.When.Holds(c.options.Scope); !applies || err != nil {
		return err
	}
	block := &dsl.Credential{Block: dsl.Block{Name: "provider." + provider.Name, Range: provider.Range}, Exec: own.Exec, TTL: own.TTL}
	secret, err := c.secretOf(ctx, block, nil)
	if err != nil {
		return err
	}
	issued.Key, issued.Bearer, issued.source = secret, true, ownCredential
	issued.credentials[block.Name] = secret
	return nil
}

func (c *Catalog) secretOf(ctx context.Context, block *dsl.Credential, waiting []string) (string, error) {
	name := block.Name
	held, secret := c.held(block)
	if secret != "" {
		return secret, nil
	}
	scope := c.options.Scope
	scope.Credential = func(other string) (string, error) {
		return c.credential(ctx, other, append(slices.Clip(waiting), name))
	}
	line, err := block.Exec.Line(scope)
	if err != nil {
		return "", err
	}

	select {
	case held.running <- struct{}{}:
		defer func() { <-held.running }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if _, secret = c.held(block); secret != "" {
		return secret, nil
	}
	if secret, err = c.run(ctx, block, line); err != nil {
		return "", fmt.Errorf("credential %q (%s) %w", name, dsl.Where(block.Range), err)
	}
	c.Conceal(secret)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	held.secret, held.fetched = secret, time.Now().Round(0) // the wall clock goes on while a laptop sleeps
	return secret, nil
}

// held returns a block's state, and its secret if that is still good.
func (c *Catalog) held(block *dsl.Credential) (*credential, string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	held := c.credentials[block.Name]
	if held == nil {
		held = &credential{running: make(chan struct{}, 1)}
		c.credentials[block.Name] = held
	}
	if block.TTL > 0 && time.Since(held.fetched) >= block.TTL {
		return held, ""
	}
	return held, held.secret
}

func (c *Catalog) run(ctx context.Context, block *dsl.Credential, line dsl.Line) (string, error) {
	line.Timeout = cmp.Or(line.Timeout, credentialTimeout)
	stdout, stderr := &opening{limit: keys.MaxBytes + 1024}, &opening{limit: maxComplaintBytes}
	root := c.options.Scope.Workspace.Root
	sandbox := contract.Sandbox{Level: block.Exec.Sandbox, Workspace: contract.Workspace{Root: root, Cwd: cmp.Or(c.options.Scope.Workspace.Cwd, root)}}
	exit, err := c.options.Processes.Run(ctx, contract.Launch{Line: line, Sandbox: sandbox, Stdout: stdout, Stderr: stderr, KeepKeys: true})
	switch {
	case err != nil:
		return "", fmt.Errorf("could not start: %w", err)
	case exit.TimedOut:
		return "", fmt.Errorf("was still running after %s", line.Timeout)
	case exit.Code != 0:
		complaint := strings.TrimSpace(string(stderr.data))
		if printed := strings.TrimSpace(string(stdout.data)); printed != "" {
			complaint = strings.ReplaceAll(complaint, printed, "[redacted]")
		}
		return "", fmt.Errorf("exited with %d: %s", exit.Code, cmp.Or(complaint, "it gave no reason"))
	}
	secret, err := keys.Clean(c.oneLine(stdout.data))
	if err != nil {
		return "", fmt.Errorf("printed a secret that %w", err)
	}
	return secret, nil
}

// oneLine lets a secret be a JSON object on many lines, as AWS's are. Its secret parts are concealed too.
func (c *Catalog) oneLine(printed []byte) string {
	var parts wire.Fields
	if json.Unmarshal(printed, &parts) != nil || parts == nil {
		return string(printed)
	}
	for name, value := range parts {
		if name = strings.ToLower(name); strings.Contains(name, "secret") || strings.HasSuffix(name, "token") {
			c.Conceal(wire.String(value))
		}
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, printed) // it has just been parsed
	return compact.String()
}

// expire forgets refused secrets. One that another request has replaced meanwhile stays.
func (c *Catalog) expire(refused map[string]string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for name, secret := range refused {
		if held := c.credentials[name]; held != nil && held.secret == secret {
			held.secret, held.refused = "", secret
		}
	}
}

// opening keeps the start of what a program prints.
type opening struct {
	data  []byte
	limit int
}

func (o *opening) Write(p []byte) (int, error) {
	o.data = append(o.data, p[:min(len(p), o.limit-len(o.data))]...)
	return len(p), nil
}
