package wire

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"indus/engine/contract"
)

const maxMessageBytes = 600

// Fatal returns a fault that trying again will not mend.
func Fatal(format string, args ...any) *contract.Fault {
	return &contract.Fault{Class: contract.FaultFatal, Message: fmt.Sprintf(format, args...)}
}

// Transient returns a fault that is worth another try.
func Transient(format string, args ...any) *contract.Fault {
	return &contract.Fault{Class: contract.FaultTransient, Message: fmt.Sprintf(format, args...)}
}

// Classify turns an error into a fault. The status is zero for one that came inside a stream.
func Classify(status int, header http.Header, body []byte) *contract.Fault {
	said := readComplaint(body)
	message := shorten(strings.Join(strings.Fields(said.message), " "), maxMessageBytes)
	fault := &contract.Fault{Status: status, Message: cmp.Or(message, said.kinds, shorten(strings.TrimSpace(string(body)), maxMessageBytes), http.StatusText(status), "an unnamed error")}
	switch {
	case status != 0 && header.Get("Location") != "":
		fault.Message = fmt.Sprintf("the server redirects to %s. Change the provider's base_url", header.Get("Location"))
	case status != 0:
		fault.Message += fmt.Sprintf(" (HTTP %d)", status)
	default:
		status = said.status()
	}
	fault.Class = class(status, strings.ToLower(said.message+" "+said.kinds))
	switch fault.Class {
	case contract.FaultTransient:
		fault.RetryAfter = retryAfter(header, body)
	case contract.FaultOverflow:
		fault.Limit, _ = strconv.Atoi(find(body, `(?:n_ctx":\s*|context (?:length|size|window) (?:is |of |\()|prompt length is |tokens allowed \(|tokens (?:>|\\u003e) )(\d+)`))
	}
	return fault
}

// class goes by the status first, since a rate limit also speaks of tokens.
func class(status int, words string) contract.FaultClass {
	switch {
	case status == http.StatusUnauthorized:
		return contract.FaultAuth
	case status == http.StatusPaymentRequired || mentions(words, "insufficient_quota", "billing_error", "credit balance"):
		return contract.FaultFatal
	case status == http.StatusRequestEntityTooLarge && !mentions(words, "image"): // even of a rate limit: no wait would help
		return contract.FaultOverflow
	case status == http.StatusTooManyRequests || mentions(words, "rate_limit", "rate limit"):
		return contract.FaultTransient
	case mentions(words, "context length", "context_length", "context window", "context size", "context limit", "prompt is too long",
		"input is too long", "maximum prompt length", "input token count", "too many tokens", "maximum model length"):
		return contract.FaultOverflow
	case mentions(words, "image input"): // llama.cpp refuses with a 500
		return contract.FaultImage
	case status == http.StatusRequestTimeout || status == http.StatusConflict || status >= 500 && status != http.StatusNotImplemented:
		return contract.FaultTransient
	case mentions(words, "api key", "api_key", "api-key", "token expired", "expired token", "token has expired"):
		return contract.FaultAuth
	case mentions(words, "schema", "function_declarations", "functiondeclaration", "tools[", "tools."):
		return contract.FaultSchema
	case mentions(words, "image", "multimodal", "multi-modal"):
		return contract.FaultImage
	}
	return contract.FaultFatal
}

func mentions(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// complaint is what an error's body says, whichever vendor wrote it.
type complaint struct {
	message string
	kinds   string // its type, code and status words
	code    int    // an HTTP status that it holds
}

func readComplaint(body []byte) complaint {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var object struct {
		Error, Message, Detail, Type, Code, Status json.RawMessage
		Metadata                                   struct{ Raw json.RawMessage } // a gateway's copy of the upstream error
	}
	if !json.Valid(body) {
		return complaint{message: string(body)}
	}
	if json.Unmarshal(body, &object) != nil {
		return complaint{message: String(body)}
	}
	if Present(object.Error) && object.Error[0] == '{' {
		return readComplaint(object.Error)
	}
	said := complaint{
		message: cmp.Or(String(object.Message), String(object.Error), String(object.Detail)) + " " + String(object.Metadata.Raw),
		kinds:   strings.TrimSpace(String(object.Type) + " " + String(object.Code) + " " + String(object.Status)),
	}
	if code, _ := strconv.Atoi(String(object.Code)); 400 <= code && code < 600 {
		said.code = code
	}
	return said
}

// status is the one that the error would have had, outside a stream.
func (c complaint) status() int {
	switch kinds := strings.ToLower(c.kinds); {
	case c.code != 0:
		return c.code
	case mentions(kinds, "authenticat", "invalid_api_key"):
		return http.StatusUnauthorized
	case mentions(kinds, "invalid", "permission", "not_found", "policy", "content_filter"):
		return http.StatusBadRequest
	case mentions(kinds, "too_large"):
		return http.StatusRequestEntityTooLarge
	}
	return http.StatusInternalServerError
}

func retryAfter(header http.Header, body []byte) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	return cmp.Or(
		duration(header.Get("Retry-After-Ms"), time.Millisecond),
		duration(header.Get("Retry-After"), time.Second),
		duration(find(body, `"retryDelay":\s*"([\d.]+)s"`), time.Second),
	)
}

func duration(number string, unit time.Duration) time.Duration {
	const year = 365 * 24 * time.Hour
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(year)))
	}
	return 0
}

// find returns the pattern's group. Errors are rare, so patterns are compiled here and not at the start.
func find(body []byte, pattern string) string {
	if match := regexp.MustCompile(pattern).FindSubmatch(body); match != nil {
		return string(match[1])
	}
	return ""
}
