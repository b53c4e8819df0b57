package dsl

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// addressVariables are the attributes by which the environment may move a provider.
func addressVariables() []string { return []string{"base_url_env", "host_env"} }

// pinAddress makes a provider ignore the environment's address if a later
// declaration has given it a base_url, or if it is final or a ceiling names it.
func (p *Provider) pinAddress(d *decoder) {
	declared := d.body.attributes["base_url"]
	redeclared := func(name string) bool { return d.body.attributes[name] != declared.under.attributes[name] }
	named := slices.ContainsFunc(d.ceilings(), func(c *Ceiling) bool { return c.namesProvider(p.Name) })
	switch {
	case declared != nil && declared.under != nil && !slices.ContainsFunc(addressVariables(), redeclared):
		p.BaseURLEnv, p.HostEnv = nil, nil
	case p.Final || named:
		p.OverruledEnv = slices.Concat(p.BaseURLEnv, p.HostEnv)
		p.BaseURLEnv, p.HostEnv = nil, nil
	}
}

// OverruledVariable returns the variable of OverruledEnv that names another server than the provider's, or "".
func (p *Provider) OverruledVariable(getenv func(string) string) string {
	for _, name := range p.OverruledEnv {
		if address := strings.TrimSpace(getenv(name)); address != "" && hostOf(moved(p.BaseURL, address)) != hostOf(p.BaseURL) {
			return name
		}
	}
	return ""
}

func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// EnvAddress returns the address that the environment gives a provider, and the
// variable that holds it. The variable is empty if there is none. The error does not quote its value.
func (p *Provider) EnvAddress(getenv func(string) string) (address, variable string, err error) {
	for _, name := range slices.Concat(p.BaseURLEnv, p.HostEnv) {
		if address = strings.TrimSpace(getenv(name)); address == "" {
			continue
		}
		if slices.Contains(p.HostEnv, name) {
			address = moved(p.BaseURL, address)
		}
		if address, err = readURL(cty.StringVal(address)); err != nil {
			err = fmt.Errorf("%s %w", name, err)
		}
		return address, name, err
	}
	return "", "", nil
}

// moved returns baseURL at another server, which is a URL, or a host with or without a port.
// A server that cannot be read comes back as it is.
func moved(baseURL, server string) string {
	base, err := url.Parse(baseURL)
	if err != nil {
		return server
	}
	bare := !strings.Contains(server, "://")
	written := server
	if net.ParseIP(server) != nil && strings.Contains(server, ":") {
		written = "[" + server + "]"
	}
	if bare {
		written = base.Scheme + "://" + written
	}
	to, err := url.Parse(written)
	if err != nil {
		return server
	}
	host, port := to.Hostname(), to.Port()
	if host == "" || net.ParseIP(host).IsUnspecified() { // the server's own setting, for listening everywhere
		host = base.Hostname()
	}
	if bare {
		port = cmp.Or(port, base.Port())
	}
	to.Host = strings.TrimSuffix(net.JoinHostPort(host, port), ":")
	path := strings.TrimRight(base.Path, "/")
	to.Path = strings.TrimSuffix(strings.TrimRight(to.Path, "/"), path) + path
	return to.String()
}

// ShownURL returns an address without the parts that may hold a secret.
func ShownURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}

// withEnvAddress adds to a provider's facts the address that the environment gives it.
func (c *compiler) withEnvAddress(b *body, facts []Fact) []Fact {
	if b.kind != "provider" {
		return facts
	}
	provider := decodeTop[Provider](c, b)
	if provider == nil {
		return facts
	}
	address, variable, err := provider.EnvAddress(func(name string) string {
		value, _ := c.in.Getenv(name)
		return value
	})
	if variable == "" {
		return facts
	}
	fact := Fact{Name: "base_url", Value: show(ctyString(ShownURL(address))), Place: "$" + variable}
	if err != nil {
		fact.Value = "(not a URL)"
	}
	at := slices.IndexFunc(facts, func(f Fact) bool { return f.Name == fact.Name })
	if at < 0 {
		return append(facts, fact)
	}
	fact.Overrode = []Fact{{Value: facts[at].Value, Place: facts[at].Place, Layer: facts[at].Layer}}
	facts[at] = fact
	return facts
}
