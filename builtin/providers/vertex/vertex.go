// Package vertex reaches Google's Vertex AI: Anthropic's format for Claude, and Gemini's for the rest.
package vertex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"indus/builtin/providers/anthropic"
	"indus/builtin/providers/gemini"
	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/models/wire"
)

// claudeFields moves the format's version into the body. The model is named by the address.
const claudeFields = `{"anthropic_version":"vertex-2023-10-16","model":null}`

type provider struct {
	block          *dsl.Provider
	claude, gemini contract.Provider
	identity       identity
}

// New returns a provider for api = "vertex".
func New(endpoint contract.Endpoint) contract.Provider {
	p := &provider{block: endpoint.Block}
	endpoint.Carrier = contract.Carrier{URL: p.address("v1", "anthropic", "streamRawPredict"), Sign: p.sign, Fields: json.RawMessage(claudeFields)}
	p.claude = anthropic.New(endpoint)
	endpoint.Carrier = contract.Carrier{URL: p.address("v1beta1", "google", "streamGenerateContent?alt=sse"), Sign: p.sign}
	p.gemini = gemini.New(endpoint)
	return p
}

// ReadsPDFs implements contract.PDFReader.
func (*provider) ReadsPDFs() {}

func (p *provider) Stream(ctx context.Context, request contract.Request, emit contract.Emit) (contract.Reply, error) {
	format := p.gemini
	if strings.HasPrefix(request.Model.ID, "claude") {
		format = p.claude
	}
	reply, err := format.Stream(ctx, request, emit)
	var fault *contract.Fault
	if errors.As(err, &fault) && fault.Status == http.StatusUnauthorized && p.identity.forget() {
		return format.Stream(ctx, request, emit) // the token was revoked before its time
	}
	return reply, err
}

func (p *provider) address(version, publisher, method string) func(context.Context, contract.Access, contract.Envelope) (string, error) {
	return func(_ context.Context, access contract.Access, envelope contract.Envelope) (string, error) {
		region := p.block.Region
		if !wire.IsHostLabel(region) {
			return "", wire.Fatal("set GOOGLE_CLOUD_LOCATION, or the provider's region, to global or to a region such as us-east5")
		}
		project, err := p.project(access)
		if err != nil {
			return "", err
		}
		base := strings.TrimSuffix(strings.TrimRight(access.BaseURL, "/"), "/v1") // as Anthropic's variable has it
		if base == "" {
			base = "https://" + host(region)
		}
		const layout = "/%s/projects/%s/locations/%s/publishers/%s/models/%s:%s"
		return wire.URL(base, fmt.Sprintf(layout, version, url.PathEscape(project), region, publisher, url.PathEscape(envelope.Model), method)), nil
	}
}

func host(region string) string {
	switch region {
	case "global":
		return "aiplatform.googleapis.com"
	case "us", "eu":
		return "aiplatform." + region + ".rep.googleapis.com"
	}
	return region + "-aiplatform.googleapis.com"
}

func (p *provider) project(access contract.Access) (string, error) {
	project := p.block.Project
	if project == "" && access.Key == "" {
		account, err := p.identity.load()
		if err != nil {
			return "", err
		}
		project = account.project()
	}
	if project == "" {
		return "", wire.Fatal("set GOOGLE_CLOUD_PROJECT, or the provider's project")
	}
	return project, nil
}

// sign takes a key for an access token, and otherwise gets one with the application default credentials.
func (p *provider) sign(request *http.Request, _ []byte, access contract.Access) error {
	request.Header.Del("Anthropic-Version")
	if access.Key == "" {
		account, err := p.identity.load()
		if err != nil {
			return err
		}
		if access.Key, err = account.token(request.Context()); err != nil {
			p.identity.forget() // so that a new sign-in is found
			return err
		}
		if account.QuotaProject != "" {
			request.Header.Set("X-Goog-User-Project", account.QuotaProject)
		}
	}
	wire.ShowKey(request.Header, "", access)
	return nil
}
