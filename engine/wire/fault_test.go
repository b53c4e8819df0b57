package wire

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"indus/engine/contract"
)

func TestFaultsAreClassedByWhatCanBeDone(t *testing.T) {
	for _, test := range []struct {
		status int
		body   string
		class  contract.FaultClass
		says   string
	}{
		{400, `[{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}]`, contract.FaultAuth, "API key not valid. (HTTP 400)"},
		{403, `{"error":{"message":"Region not supported"}}`, contract.FaultFatal, "Region"},
		{404, `{"error":"model 'x' not found"}`, contract.FaultFatal, "model 'x' not found"},
		{404, ``, contract.FaultFatal, "Not Found"},
		{422, `{"detail":[{"msg":"Extra inputs"}]}`, contract.FaultFatal, "Extra inputs"},
		{400, `{"unusual":"shape"}`, contract.FaultFatal, "unusual"},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, contract.FaultFatal, "credit"},
		{400, `{"error":{"message":"max_tokens: 32000 > 8192, which is the maximum"}}`, contract.FaultFatal, "max_tokens"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, contract.FaultOverflow, "prompt is too long"},
		{413, `Request Entity Too Large`, contract.FaultOverflow, "Too Large"},
		{413, `{"error":{"message":"Request too large on tokens per minute","code":"rate_limit_exceeded"}}`, contract.FaultOverflow, "per minute"},
		{500, `{"error":{"message":"Context size has been exceeded."}}`, contract.FaultOverflow, "Context size"},
		{400, `{"error":{"message":"messages.2.content.0.tool_result.content.1.image.source: image exceeds 5 MB"}}`, contract.FaultImage, "5 MB"},
		{408, ``, contract.FaultTransient, "Timeout"},
		{529, `{"type":"error","error":{"type":"overloaded_error"}}`, contract.FaultTransient, "overloaded_error"},
		{502, "bad \xff\n\n" + strings.Repeat("é", 5000), contract.FaultTransient, "é… (HTTP 502)"},
		{0, `{"type":"error","code":"rate_limit_exceeded","message":"Too many tokens"}`, contract.FaultTransient, "Too many tokens"},
		{0, `{"error":{"type":"authentication_error","message":"No"}}`, contract.FaultAuth, "No"},
		{0, `{"error":{"code":"429","message":"Slow down"}}`, contract.FaultTransient, "Slow down"},
		{0, `{"error":"boom"}`, contract.FaultTransient, "boom"},
	} {
		fault := Classify(test.status, nil, []byte(test.body))
		if fault.Class != test.class || !strings.Contains(fault.Message, test.says) || len(fault.Message) > 700 {
			t.Errorf("%d %.80s is %s: %s", test.status, test.body, fault.Class, fault.Message)
		}
	}
}

func TestAWaitIsReadInEachOfItsForms(t *testing.T) {
	for _, test := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"1.5"}}, "", 1500 * time.Millisecond},
		{http.Header{"Retry-After": {"1"}, "Retry-After-Ms": {"250"}}, "", 250 * time.Millisecond},
		{http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:05 GMT"}}, "", 0},
		{http.Header{"Retry-After": {"-3"}}, "", 0},
		{http.Header{"Retry-After": {"NaN"}}, "", 0},
		{http.Header{"Retry-After": {"1e99"}}, "", 365 * 24 * time.Hour},
		{nil, `{"error":{"details":[{"retryDelay": "37s"}]}}`, 37 * time.Second},
	} {
		if got := Classify(429, test.header, []byte(test.body)).RetryAfter; got != test.want {
			t.Errorf("%v %s gave %s", test.header, test.body, got)
		}
	}
	date := http.Header{"Retry-After": {time.Now().Add(72 * time.Hour).UTC().Format(http.TimeFormat)}}
	if got := Classify(429, date, nil).RetryAfter; got < 71*time.Hour {
		t.Errorf("a date in three days gave %s", got)
	}
}
