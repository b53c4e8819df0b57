package models

import (
	"fmt"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
)

// pair chooses the address that a pass's key may go to. One from the environment takes only
// a key from the environment, or none: whoever sets a variable must not get a stored key by it.
func (c *Catalog) pair(block *dsl.Provider, issued *pass) error {
	issued.BaseURL = block.BaseURL
	address, variable, err := block.EnvAddress(c.options.Getenv)
	if variable == "" {
		return c.checkOverruled(block, issued)
	}
	holdsKey := func(name string) bool { return strings.TrimSpace(c.options.Getenv(name)) == issued.Key }
	declaredHeaders := issued.Key == "" && len(issued.Headers) > 0
	declaredKey := issued.Key != "" && !slices.ContainsFunc(block.KeyVariables(), holdsKey)
	if !declaredKey && !declaredHeaders && !c.printsKey(block, issued) {
		issued.BaseURL = address
		return err
	}
	reason := fmt.Sprintf("%s is not used, as an address from the environment goes only with a key from the environment", variable)
	advice := fmt.Sprintf("To use it, declare it as the base_url of provider %q", block.Name)
	if block.BaseURL == "" {
		return fmt.Errorf("%s. %s", reason, advice)
	}
	issued.notice = fmt.Sprintf("%s. Requests go to %s. %s.", reason, dsl.ShownURL(block.BaseURL), advice)
	return nil
}

// checkOverruled keeps the key of a gateway that may not be used from going to the vendor.
// A cloud's key is the cloud's own, whichever endpoint a variable names.
func (c *Catalog) checkOverruled(block *dsl.Provider, issued *pass) error {
	variable := block.OverruledVariable(c.options.Getenv)
	if variable == "" || block.Explicit || !slices.Contains(block.KeyVariables(), issued.source) {
		return nil
	}
	return fmt.Errorf("%s cannot move it, as it is final or a ceiling names it, and %s may be that server's key. To send the key to %s, unset %[1]s",
		variable, issued.source, dsl.ShownURL(block.BaseURL))
}

// printsKey reports whether a provider's own credential block will supply a pass's key. A cloud's does not count:
// as with its maker's tools, the variables name the endpoint and its program signs in.
func (c *Catalog) printsKey(block *dsl.Provider, issued *pass) bool {
	if issued.Key != "" || block.Credential == nil || block.Explicit {
		return false
	}
	applies, _ := block.Credential.When.Holds(c.options.Scope) // an error is reported when it is to run
	return applies
}

// mention shows a notice, the first time that there is one with those words.
func (c *Catalog) mention(notice string, emit contract.Emit) {
	if notice == "" {
		return
	}
	if _, repeated := c.mentioned.LoadOrStore(notice, true); !repeated {
		warn(emit, "%s", notice)
	}
}
