package dsl

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// HTTP is a request that a tool makes.
type HTTP struct {
	Method  Late
	URL     Late
	Query   Late
	Headers Late
	Body    Late
}

// HTTPRequest is a request that is ready to send.
type HTTPRequest struct {
	Method  string
	URL     string // with parameters encoded, and the query added
	Headers map[string]string
	Body    []byte
}

func (h *HTTP) fields() []field {
	const sees = inSession | seesParam
	return []field{
		late("method", &h.Method, aString(), sees, "By default `GET`, or `POST` with a body."),
		late("url", &h.URL, aString(), sees, "The address. Parameters in it are percent-encoded.").must(),
		late("query", &h.Query, aMap(), sees, "Added to the address. A list repeats its name, and a null is left out."),
		late("headers", &h.Headers, aMap(), sees|seesCredential, "The headers."),
		late("body", &h.Body, anything(), sees, "A string is sent as it is, and anything else as JSON."),
	}
}

// Request evaluates the request.
func (h *HTTP) Request(scope Scope) (HTTPRequest, error) {
	method, methodErr := h.Method.Text(scope)
	address, addressErr := h.address(scope)
	headers, headersErr := h.Headers.Map(scope)
	request := HTTPRequest{Method: "GET", URL: address, Headers: map[string]string{}}
	body, bodyErr := readLate(h.Body, scope.environment(), nil, func(v cty.Value) ([]byte, error) {
		request.Method = "POST"
		if v.Type() == cty.String {
			return []byte(goString(v)), nil
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(headers)), func(name string) bool { return strings.EqualFold(name, "Content-Type") }) {
			request.Headers["Content-Type"] = "application/json"
		}
		return toJSON(v)
	})
	if err := cmp.Or(methodErr, addressErr, headersErr, bodyErr); err != nil {
		return HTTPRequest{}, err
	}
	maps.Copy(request.Headers, headers)
	request.Method, request.Body = cmp.Or(strings.ToUpper(method), request.Method), body
	return request, nil
}

func (h *HTTP) address(scope Scope) (string, error) {
	encoded, err := fromJSON(scope.Param, func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") })
	if err != nil {
		return "", err
	}
	written, err := readLate(h.URL, scope.with("param", encoded), "", readURL)
	if err != nil {
		return "", err
	}
	address, err := url.Parse(written)
	if err != nil {
		return "", err
	}
	if slices.Contains(strings.Split(address.EscapedPath(), "/"), "..") {
		return "", errors.New(`no part of the URL's path may be ".."`)
	}
	query, err := readLate(h.Query, scope.environment(), nil, mapOf(listOf(readText)))
	if added := url.Values(query).Encode(); added != "" {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+added, "&")
	}
	return address.String(), err
}

// readURL reads an HTTP address, or an empty string. Its error leaves the address out, as that may hold a key.
func readURL(v cty.Value) (string, error) {
	written, err := readTrimmed(v)
	if err != nil || written == "" {
		return "", err
	}
	if address, err := url.Parse(written); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", errors.New("must be a URL that begins with http:// or https://")
	}
	return written, nil
}
