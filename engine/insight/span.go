package insight

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// longestText is the most bytes of an attribute.
const longestText = 2000

// span is a stretch of work.
type span struct {
	trace, id, parent string
	name              string
	start, end        time.Time
	attributes        []attribute
	arguments         json.RawMessage // of a tool
	status            status
}

// child opens a span below s, or in a new trace if s is nil.
func (s *span) child(name string, start time.Time) *span {
	if s == nil {
		return &span{trace: randomID() + randomID(), id: randomID(), name: name, start: start}
	}
	return &span{trace: s.trace, id: randomID(), parent: s.id, name: name, start: start}
}

func randomID() string { return fmt.Sprintf("%016x", rand.Uint64()) }

// set adds attributes, or replaces those with their keys. Empty ones are left out.
func (s *span) set(attributes ...attribute) {
	for _, next := range attributes {
		s.attributes = slices.DeleteFunc(s.attributes, func(old attribute) bool { return old.Key == next.Key })
		if next.Value != (value{}) {
			s.attributes = append(s.attributes, next)
		}
	}
}

func (s *span) fail(message string) *span {
	s.status = status{Code: statusError, Message: message}
	return s
}

func text(key, text string) attribute             { return attribute{key, value{String: text}} }
func count(key string, count int) attribute       { return attribute{key, value{Int: &count}} }
func amount(key string, amount float64) attribute { return attribute{key, value{Double: &amount}} }

// The parts of an ExportTraceServiceRequest, in OTLP's JSON encoding.
type (
	traces struct {
		ResourceSpans []resourceSpans `json:"resourceSpans"`
	}
	resourceSpans struct {
		Resource   resource     `json:"resource"`
		ScopeSpans []scopeSpans `json:"scopeSpans"`
	}
	resource struct {
		Attributes []attribute `json:"attributes"`
	}
	scopeSpans struct {
		Scope scope      `json:"scope"`
		Spans []wireSpan `json:"spans"`
	}
	scope struct {
		Name string `json:"name"`
	}
	wireSpan struct {
		TraceID    string      `json:"traceId"`
		SpanID     string      `json:"spanId"`
		ParentID   string      `json:"parentSpanId,omitempty"`
		Name       string      `json:"name"`
		Kind       int         `json:"kind"`
		Start      int64       `json:"startTimeUnixNano,string"`
		End        int64       `json:"endTimeUnixNano,string"`
		Attributes []attribute `json:"attributes"`
		Status     status      `json:"status,omitzero"`
	}
	attribute struct {
		Key   string `json:"key"`
		Value value  `json:"value"`
	}
	value struct {
		String string   `json:"stringValue,omitempty"`
		Int    *int     `json:"intValue,omitempty,string"`
		Double *float64 `json:"doubleValue,omitempty"`
	}
	status struct {
		Code    int    `json:"code"`
		Message string `json:"message,omitempty"`
	}
)

// OTLP's numbers for a span's kind and status.
const (
	kindInternal = 1
	statusError  = 2
)

// encodeSpans returns one line of OTLP/JSON. Text is redacted before it is cut,
// so that no half of a secret is left.
func encodeSpans(spans []*span, redactor *Redactor) ([]byte, error) {
	clean := func(text string) string {
		if text = redactor.Redact(text); len(text) > longestText {
			return strings.ToValidUTF8(text[:longestText], "") + "…"
		}
		return text
	}
	encoded := make([]wireSpan, len(spans))
	for i, s := range spans {
		s.set(text("gen_ai.tool.call.arguments", string(InStrings(s.arguments, redactor.Redact))))
		for i := range s.attributes {
			s.attributes[i].Value.String = clean(s.attributes[i].Value.String)
		}
		s.status.Message = clean(s.status.Message)
		end := s.end.UnixNano()
		encoded[i] = wireSpan{s.trace, s.id, s.parent, s.name, kindInternal, min(s.start.UnixNano(), end), end, s.attributes, s.status}
	}
	line, err := json.Marshal(traces{[]resourceSpans{{
		Resource:   resource{[]attribute{text("service.name", "indus")}},
		ScopeSpans: []scopeSpans{{scope{"indus"}, encoded}},
	}}})
	return append(line, '\n'), err
}
