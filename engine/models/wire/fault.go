package wire

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"indus/dsl"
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
		fault.Message = fmt.Sprintf("the server redirects to %s. Change the provider's base_url", dsl.ShownURL(header.Get("Location")))
	case status != 0:
		fault.Message += fmt.Sprintf(" (HTTP %d)", status)
	default:
		status = said.status()
	}
	words := strings.ToLower(said.message + " " + said.kinds)
	fault.Class = class(status, words)
	switch {
	case status == http.StatusTooManyRequests && regexp.MustCompile(`limit: 0\b`).MatchString(words):
		fault.Class = contract.FaultFatal
		fault.Message += ". This key has no quota for the model: choose another with --model, or turn on billing"
	case fault.Class == contract.FaultTransient:
		fault.RetryAfter = retryAfter(header, body)
		fault.Busy = busy(status, words)
	case fault.Class == contract.FaultOverflow:
		fault.Limit, fault.Prompt = number(body, windowPattern), number(body, promptPattern)
	}
	return fault
}

// How an overflow names the window, and how it counts the prompt apart from the output limit.
const (
	windowPattern = `(?:n_ctx":\s*|context (?:length|size|window) (?:is |of |\()|prompt length is |tokens allowed \(|tokens (?:>|\\u003e) |` +
		`\+ \d+ (?:>|\\u003e) |input length of |exceeds the limit of |for model with |token limit: |input length should be \[1, )(\d[\d,]*)`
	promptPattern = `(\d+) in the messages|your request has (\d+) input tokens|context limit: (\d+) \+|(\d+) tokens from the input messages`
)

// class goes by the status first, since a rate limit also speaks of tokens.
func class(status int, words string) contract.FaultClass {
	switch {
	case status == http.StatusUnauthorized:
		return contract.FaultAuth
	case status == http.StatusPaymentRequired || mentions(words, "insufficient_quota", "usage_limit_exceeded", "billing_error", "credit balance"):
		return contract.FaultFatal
	case mentions(words, "tool_use_failed", "output_parse_failed"): // Groq checks the model's call, and the model slipped
		return contract.FaultTransient
	case status == http.StatusRequestEntityTooLarge && !mentions(words, "image"): // even of a rate limit: no wait would help
		return contract.FaultOverflow
	case status == http.StatusTooManyRequests || mentions(words, "rate_limit", "rate limit", "throttling"):
		return contract.FaultTransient
	case overflows(words):
		return contract.FaultOverflow
	case mentions(words, "image input"): // llama.cpp refuses this with a 500, as it does the next
		return contract.FaultImage
	case mentions(words, "must alternate", "should alternate", "unexpected role 'user'", "successive user"):
		return contract.FaultTurns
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

// overflows knows the ways in which servers say that a prompt is too long.
func overflows(words string) bool {
	return mentions(words, "context length", "context_length", "context window", "context_window", "context size", "context limit",
		"prompt is too long", "prompt too long", "prompt exceeds max", "maximum prompt length", "prompt token count",
		"input is too long", "input token count", "allowed input length", "range of input length", "reduce the length of the messages",
		"too many tokens", "maximum model length", "model token limit", "token limit exceeded", "request_too_large", "decoded body exceeds") ||
		mentions(words, "exceeds the limit of") && mentions(words, "token")
}

// busy tells an overload or a rate limit, which passes, from a failure, which may not.
func busy(status int, words string) bool {
	const statusOverloaded = 529
	return status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || status == statusOverloaded ||
		mentions(words, "overload", "rate_limit", "rate limit", "throttling", "high demand", "capacity", "slow_down")
}

// untrusted returns the fault of a server whose certificate was not accepted, and nil for any other error.
func untrusted(host string, err error) *contract.Fault {
	var refused *tls.CertificateVerificationError
	if !errors.As(err, &refused) {
		return nil
	}
	return Fatal("cannot trust %s: %v. If a private authority or a proxy signs for it, set SSL_CERT_FILE to a PEM file with that "+
		"authority's certificate; on macOS and Windows, add it to the system's store", host, refused.Err)
}

func mentions(text string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

func retryAfter(header http.Header, body []byte) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	return cmp.Or(
		duration(header.Get("Retry-After-Ms"), time.Millisecond),
		duration(header.Get("Retry-After"), time.Second),
		duration(find(body, `"retryDelay":\s*"([\d.]+)s"`), time.Second),
		statedWait(body),
	)
}

// statedWait reads a wait from an error's words, which is the only place for one inside a stream.
func statedWait(body []byte) time.Duration {
	const opening = `(?i)(?:try again|retry) (?:in|after) `
	wait, _ := time.ParseDuration(find(body, opening+`((?:[\d.]+(?:ms|h|m|s))+)\b`))
	return cmp.Or(wait, duration(find(body, opening+`([\d.]+) sec`), time.Second), duration(find(body, opening+`([\d.]+) min`), time.Minute))
}

// number returns what a pattern finds, or zero.
func number(body []byte, pattern string) int {
	found, _ := strconv.Atoi(strings.ReplaceAll(find(body, pattern), ",", ""))
	return found
}

func duration(number string, unit time.Duration) time.Duration {
	const year = 365 * 24 * time.Hour
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(year)))
	}
	return 0
}

// find returns the one of the pattern's groups that matched. Errors are rare, so patterns are compiled here and not at the start.
func find(body []byte, pattern string) string {
	if match := regexp.MustCompile(pattern).FindSubmatch(body); match != nil {
		return string(bytes.Join(match[1:], nil))
	}
	return ""
}
