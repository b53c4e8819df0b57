package models

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/models/keys"
	"indus/engine/models/oauth"
	"indus/engine/models/wire"
)

// pass is what one attempt shows to a provider.
type pass struct {
	contract.Access
	source      string            // where the key came from, for a person to read
	credentials map[string]string // those that went into it, by name
	notice      string            // what the user should know about it
}

type passKey struct{}

// Ready reports whether a provider has a key, or needs none. It runs no program, and
// looks for no cloud's credentials: an explicit provider is ready only with a key.
func (c *Catalog) Ready(block *dsl.Provider) bool {
	keyless := !needsKey(block) && !block.Explicit
	if keyless || block.APIKey.Set() || c.firstSet(block.KeyVariables()) != "" {
		return true
	}
	if block.UsesTokens() && c.account(block.Name).SignedIn() {
		return true
	}
	ring, _ := keys.Load(c.options.Dirs) // a damaged file is reported when a key is needed
	return ring.Key(block.Name, c.options.Account) != ""
}

// usable is Ready for a provider that was chosen by name, which may go on to find credentials of its own.
func (c *Catalog) usable(block *dsl.Provider) bool { return !needsKey(block) || c.Ready(block) }

func needsKey(block *dsl.Provider) bool {
	return len(block.KeyVariables()) > 0 && block.Credential == nil || block.UsesTokens()
}

// firstSet returns the name of the first variable that has a value, or "".
func (c *Catalog) firstSet(variables []string) string {
	for _, name := range variables {
		if strings.TrimSpace(c.options.Getenv(name)) != "" {
			return name
		}
	}
	return ""
}

// access is a provider's view of the pass that Ask put in the context.
func (c *Catalog) access(block *dsl.Provider) func(context.Context) (contract.Access, error) {
	return func(ctx context.Context) (contract.Access, error) {
		if held, found := ctx.Value(passKey{}).(pass); found {
			return held.Access, nil
		}
		issued, err := c.issue(ctx, block)
		return issued.Access, err
	}
}

// issue works out a provider's address, key and headers, running the credentials that they name.
func (c *Catalog) issue(ctx context.Context, block *dsl.Provider) (pass, error) {
	issued := pass{credentials: map[string]string{}}
	scope := c.options.Scope
	scope.Credential = func(name string) (string, error) {
		secret, err := c.credential(ctx, name, nil)
		issued.credentials[name] = secret
		return secret, err
	}
	var err error
	if issued.Headers, err = block.Headers.Map(scope); err != nil {
		return pass{}, wire.Fatal("%v", err)
	}
	for name, value := range issued.Headers {
		if strings.ContainsAny(value, "\r\n") {
			return pass{}, wire.Fatal("its header %s has more than one line", name)
		}
		c.Conceal(wire.SecretIn(name, value))
	}
	if issued.Key, issued.source, err = c.key(block, scope); err != nil {
		return pass{}, wire.Fatal("%v", err)
	}
	if issued.Key == "" && block.UsesTokens() {
		if err := c.addToken(block, &issued); err != nil {
			return pass{}, err
		}
	}
	if issued.Key != "" {
		if issued.Key, err = keys.Clean(issued.Key); err != nil {
			return pass{}, wire.Fatal("the key from %s %v", issued.source, err)
		}
		c.Conceal(issued.Key)
	} else if needsKey(block) && len(issued.Headers) == 0 {
		return pass{}, &contract.Fault{Class: contract.FaultAuth, Message: "there is no key"}
	}
	issued.Bearer = slices.Contains(block.TokenEnv, issued.source)
	if err := c.pair(block, &issued); err != nil {
		return pass{}, wire.Fatal("%v", err)
	}
	if issued.Key == "" && block.Credential != nil {
		if err := c.runOwnCredential(ctx, block, &issued); err != nil {
			return pass{}, wire.Fatal("there is no key, and %v. %s", err, c.signInAdvice(block, issued))
		}
	}
	return issued, nil
}

// key takes the first there is of: the account that was asked for, api_key, key_env, the default account,
// token_env. With an address from the environment token_env comes before key_env, as it is likelier to be that server's.
func (c *Catalog) key(block *dsl.Provider, scope dsl.Scope) (key, source string, err error) {
	account := c.options.Account
	if account != "" {
		ring, err := keys.Load(c.options.Dirs)
		if key = ring.Key(block.Name, account); key != "" || err != nil {
			return key, "account " + account, err
		}
		if len(block.KeyVariables()) > 0 || block.APIKey.Set() || len(ring[block.Name]) > 0 { // another key would bill another account
			return "", "", fmt.Errorf("there is no key for account %q. Store one with: indus signin %s --account %s", account, block.Name, account)
		}
	}
	if key, err = block.APIKey.Text(scope); key != "" || err != nil {
		return key, "its api_key", err
	}
	variables := slices.Concat(block.KeyEnv, block.SharedEnv)
	if c.firstSet(slices.Concat(block.BaseURLEnv, block.HostEnv)) != "" {
		variables = slices.Concat(block.TokenEnv, variables)
	}
	if name := c.firstSet(variables); name != "" {
		return c.options.Getenv(name), name, nil
	}
	ring, err := keys.Load(c.options.Dirs)
	key = ring.Key(block.Name, "")
	if name := c.firstSet(block.TokenEnv); name != "" && key == "" {
		return c.options.Getenv(name), name, nil
	}
	return key, "indus signin", err
}

// signInAdvice says what to do about a refused or missing key.
func (c *Catalog) signInAdvice(block *dsl.Provider, refused pass) string {
	advice := "Sign in with: indus signin " + block.Name
	if c.options.Account != "" {
		advice += " --account " + c.options.Account
	}
	variables := block.KeyVariables()
	_, moved, _ := block.EnvAddress(c.options.Getenv) // a key that is stored would not go to that address
	isCloud := block.Explicit && !needsKey(block)
	switch {
	case refused.source == ownCredential:
		return "Its credential block printed the key. Sign in again with the program that it runs"
	case refused.Key != "" && slices.Contains(variables, refused.source):
		return fmt.Sprintf("The key came from %s. Replace it there", refused.source)
	case refused.Key != "":
		return fmt.Sprintf("The key came from %s. Replace it there. %s", refused.source, advice)
	case isCloud && len(variables) > 0:
		return "Sign in with the cloud's own program, or set " + variables[0]
	case isCloud:
		return "Sign in with the cloud's own program"
	case len(variables) > 0 && moved != "":
		return fmt.Sprintf("%s is set, so set %s too", moved, variables[0])
	case len(variables) > 0:
		return advice + ", or set " + variables[0]
	}
	return advice
}

// Secrets returns every key and credential known so far, for redaction.
func (c *Catalog) Secrets() []string {
	c.gather.Do(func() {
		for _, name := range c.options.Program.SecretVariables() {
			c.Conceal(strings.TrimSpace(c.options.Getenv(name)))
		}
		for _, block := range c.options.Program.Providers.Early() {
			if key, err := block.APIKey.Text(c.idleScope()); err == nil {
				c.Conceal(strings.TrimSpace(key))
			}
		}
		for _, token := range oauth.Secrets(c.options.Dirs) {
			c.Conceal(token)
		}
		ring, _ := keys.Load(c.options.Dirs)
		for _, accounts := range ring {
			for _, key := range accounts {
				c.Conceal(key)
			}
		}
	})
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Sorted(maps.Keys(c.secrets))
}

// idleScope evaluates what it can without running a credential.
func (c *Catalog) idleScope() dsl.Scope {
	scope := c.options.Scope
	scope.Credential = func(name string) (string, error) { return "", fmt.Errorf("credential %q has not run", name) }
	return scope
}

// Conceal adds to the secrets that are redacted.
func (c *Catalog) Conceal(secret string) {
	if len(secret) >= wire.ShortestSecret {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.secrets[secret] = true
	}
}

// redact is for a server's words, which may quote the key that they refuse.
func (c *Catalog) redact(text string) string {
	for _, secret := range slices.Backward(c.Secrets()) { // one that begins with another goes first
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
