package dsl

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Provider is a server of models.
type Provider struct {
	Block
	API             string
	BaseURL         string
	BaseURLEnv      []string // empty once a later declaration has given a base_url, as HostEnv is
	HostEnv         []string
	OverruledEnv    []string // what those two held, if a ceiling or final keeps the provider at its first address
	APIKey          Late
	KeyEnv          []string // written as one name or a list
	TokenEnv        []string
	SharedEnv       []string
	Credential      *ProviderCredential
	SignIn          *SignIn
	Region          string
	Project         string
	Headers         Late
	ExtraBody       json.RawMessage
	Retries         int
	RetriesDeclared bool // so an overload gets no more of them
	IdleTimeout     time.Duration
	DefaultModel    string          // taken when no model is configured
	Priority        int             // the highest usable provider supplies that default
	Explicit        bool            // it is used only when a model is named with it
	Discover        bool            // a local server that lists its own models
	CatalogID       string          // its name in the catalog that a refresh reads
	Search          json.RawMessage // merged into a request that is to search the web
	SearchPrice     float64         // dollars for one search
	Quirks          Quirks
	Exec            Exec    // the program of a bridge
	Replies         []Reply // what api = "script" plays
	Habits          bool
	Models          Set[Model]
}

// ProviderCredential is a provider's own credential, such as its cloud's CLI.
type ProviderCredential struct {
	Exec Exec
	TTL  time.Duration
	When Late
}

func (c *ProviderCredential) fields() []field {
	return append(c.Exec.fieldsWithEnv(inSession, inSession),
		duration("ttl", &c.TTL, "How long the secret is good for. Without it, until a server refuses it."),
		late("when", &c.When, aBool(), inSession, "It runs only if this holds."),
	)
}

func (c *ProviderCredential) finish(d *decoder) { c.Exec.require(d) }

// Quirks are the ways in which a server departs from the plainest request.
type Quirks struct {
	SystemRole      string // the role of the briefing; empty means "system"
	MaxTokensField  string // empty means "max_tokens"
	ThinkingField   string // how a thinking level is sent; empty means "reasoning_effort"
	NoStreamOptions bool
	CacheMarks      bool
	CallIDLength    int             // the server takes only alphanumeric ids of this length
	AlwaysReasoning bool            // every assistant message needs a reasoning_content, if only an empty one
	StrictTurns     bool            // the user and the model must take turns, and the user may not follow a tool
	ThinkingOff     json.RawMessage // sent for the level "off", in place of an effort
}

func (p *Provider) fields() []field {
	return slices.Concat([]field{
		primitive("api", &p.API, func(p Primitives) []string { return p.APIs }, "Its wire format, or its cloud.").must(),
		value("base_url", &p.BaseURL, "URL", readURL, "Its address: ending in `/v1` for the OpenAI formats, the bare host for the others."),
		texts("base_url_env", &p.BaseURLEnv, "Environment variables that may hold another address. It goes only with a key from the environment, and a `base_url` in a later layer wins."),
		texts("host_env", &p.HostEnv, "As `base_url_env`, for variables that name only the server. The path of `base_url` is kept."),
		late("api_key", &p.APIKey, aString(), inSession|seesCredential, "Its key."),
		texts("key_env", &p.KeyEnv, "Environment variables that may hold its key."),
		texts("token_env", &p.TokenEnv, "Environment variables that may hold a bearer token, in place of a key."),
		texts("shared_env", &p.SharedEnv, "As `key_env`, for variables that other programs need too. They are not kept from tools."),
		optional("credential", &p.Credential, "A program that prints a secret, for when it has no key."),
		optional("signin", &p.SignIn, "How `indus signin --browser` signs in to it."),
		text("region", &p.Region, "Where a cloud serves it."),
		text("project", &p.Project, "The Google Cloud project that pays for it."),
		late("headers", &p.Headers, aMap(), inSession|seesCredential, "Headers added to each request."),
		object("extra_body", &p.ExtraBody, "Fields added to each request."),
		count("retries", &p.Retries, "How often a failed request is tried again. Unless this is set, an overload is tried for three minutes.").or("4"),
		duration("idle_timeout", &p.IdleTimeout, "How long a stream may stay silent. With only keep-alives, it may last three times this.").or("5m"),
		text("default_model", &p.DefaultModel, "The model to take when none is configured."),
		integer("priority", &p.Priority, "The highest among the usable providers supplies that default."),
		boolean("explicit", &p.Explicit, "It is never the default, and a part of a model's name does not choose it."),
		boolean("discover", &p.Discover, "It is a local server that lists its own models."),
		text("catalog_id", &p.CatalogID, "Its name in `settings.model_catalog`, from which a refresh takes its figures."),
		object("search", &p.Search, "Fields that give a request its own web search, for `web_search`."),
		value("search_price", &p.SearchPrice, "number", atLeast(0, readNumber), "Dollars for each of those searches, on top of the tokens."),
		single("quirks", &p.Quirks, "How it departs from the plainest request."),
		several("reply", &p.Replies, repeatedForm, "What `api = \"script\"` plays, in order."),
		boolean("habits", &p.Habits, "The bundled habits act on this script, as they do on any other model."),
		nested[Model]("model", labelledForm, "What is known about a model. One that is not declared works too. A name with `*` is a pattern, which speaks for the undeclared models that it fits.", p.decodeModels),
	}, p.Exec.fields(inSession))
}

// KeyVariables returns the environment variables that may hold its key or its token.
func (p *Provider) KeyVariables() []string { return slices.Concat(p.KeyEnv, p.SharedEnv, p.TokenEnv) }

func (p *Provider) finish(d *decoder) {
	p.Exec.settle(d)
	p.RetriesDeclared = d.body.has("retries")
	p.pinAddress(d)
	if strings.Contains(p.Name, "/") {
		d.errorf(p.Range, "Invalid name", "A provider's name cannot hold a slash, which parts it from the model's.")
	}
}

func (q *Quirks) fields() []field {
	return []field{
		text("system_role", &q.SystemRole, "The role of the briefing, in place of `system`."),
		text("max_tokens_field", &q.MaxTokensField, "The field that limits the output, in place of `max_tokens`."),
		text("thinking_field", &q.ThinkingField, "The field that holds a thinking level, in place of `reasoning_effort`. Dots nest it."),
		boolean("no_stream_options", &q.NoStreamOptions, "The server refuses `stream_options`."),
		boolean("cache_marks", &q.CacheMarks, "The server caches only what is marked."),
		count("call_id_length", &q.CallIDLength, "The server takes only alphanumeric call ids of this length."),
		boolean("always_reasoning", &q.AlwaysReasoning, "The server wants `reasoning_content` on every assistant message."),
		boolean("strict_turns", &q.StrictTurns, "The server refuses a user message straight after another, or after a tool's."),
		object("thinking_off", &q.ThinkingOff, "Fields that turn thinking off, in place of the effort `none`."),
	}
}
