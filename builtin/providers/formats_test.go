package providers_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"indus/engine/contract"
)

// These tests are for what only one format, or one kind of server, does.

func rigFor(t *testing.T, api string, attributes ...string) *rig {
	return newRig(t, dialectOf(api), attributes...)
}

func chatDeltas(deltas ...string) string {
	for i, delta := range deltas {
		deltas[i] = `{"choices":[{"delta":` + delta + `}]}`
	}
	return framed(append(deltas, "[DONE]")...)
}

func TestThinkingLevelsMapOntoEachFormat(t *testing.T) {
	for _, test := range []struct{ api, model, level, want, not string }{
		{"openai", "", "high", `"reasoning_effort":"high"`, "max_tokens"},
		{"openai", "", "off", `"reasoning_effort":"none"`, "max_tokens"},
		{"openai", "", "max", `"reasoning_effort":"high"`, "max_tokens"},
		{"openai", `reasoning = "none"`, "high", `"temperature":0.5`, "reasoning"},
		{"openai-responses", `levels = ["low", "xhigh"]`, "max", `"reasoning":{"effort":"xhigh","summary":"auto"}`, "temperature"},
		{"openai-responses", `levels = ["low", "xhigh"]`, "off", `"effort":"low"`, "temperature"},
		{"openai-responses", `reasoning = "none"`, "low", `"temperature":0.5`, "reasoning"},
		{"anthropic", "", "high", `"max_tokens":32000,"thinking":{"type":"enabled","budget_tokens":16384}`, "temperature"},
		{"anthropic", "max_output = 4000", "high", `"budget_tokens":3000`, "temperature"},
		{"anthropic", "max_output = 1000", "high", `"max_tokens":1000`, "thinking"},
		{"anthropic", `reasoning = "adaptive"`, "minimal", `"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"low"}`, "budget"},
		{"anthropic", `reasoning = "adaptive"`, "off", `"temperature":0.5,"thinking":{"type":"disabled"}`, "effort"},
		{"gemini", `reasoning = "effort"`, "medium", `"thinkingConfig":{"includeThoughts":true,"thinkingLevel":"MEDIUM"}`, "Budget"},
		{"gemini", `reasoning = "budget"`, "max", `"thinkingBudget":24576`, "Level"},
		{"gemini", `reasoning = "budget"`, "off", `"thinkingConfig":{"thinkingBudget":0}`, "Level"},
	} {
		r := rigFor(t, test.api, `model "m" {`+test.model+`}`)
		r.request.Thinking, r.request.Temperature = test.level, new(0.5)
		r.ask(r.stream(say("Hi.")))
		r.wantIn(r.last(), test.want)
		r.wantNotIn(r.last(), test.not)
	}
}

func TestARefusedReplyIsVoidWhateverItHeld(t *testing.T) {
	for _, test := range []struct{ api, ending, reason string }{
		{"openai", `{"choices":[{"delta":{},"finish_reason":"content_filter"}]}`, "content_filter"},
		{"openai", `{"choices":[{"delta":{"refusal":"I cannot."},"finish_reason":"stop"}]}`, "I cannot."},
		{"openai-responses", `{"type":"response.incomplete","response":{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}}`, "content_filter"},
		{"openai-responses", `{"type":"response.refusal.delta","delta":"I cannot."}`, "I cannot."},
		{"openai-responses", `{"type":"response.output_item.done","item":{"type":"message","content":[{"type":"refusal","refusal":"I cannot."}]}}`, "I cannot."},
		{"anthropic", `{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":null}}`, "(refusal)"},
		{"anthropic", `{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"cyber","explanation":"Too\nrisky."}}}`, "cyber: Too risky."},
		{"gemini", `{"promptFeedback":{"blockReason":"SAFETY"}}`, "SAFETY"},
		{"gemini", `{"candidates":[{"finishReason":"PROHIBITED_CONTENT"}]}`, "PROHIBITED_CONTENT"},
	} {
		r := rigFor(t, test.api)
		for _, before := range []string{"", r.unfinished(signed)} {
			r.wantIn(r.fault(contract.FaultRefusal, raw(before+framed(test.ending))).Message, "stopped the reply", test.reason)
			reply, _ := r.try(raw(before + framed(test.ending)))
			r.want(len(reply.Message.Parts), 0)
		}
		r.want(len(r.waits), 0)
	}
}

func TestChatFragmentsFindTheirCall(t *testing.T) {
	fragment := func(head, name, args string) string {
		return fmt.Sprintf(`{"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]}`, head, name, args)
	}
	r := rigFor(t, "openai")
	for name, fragments := range map[string][]string{
		"no index":         {fragment(`"id":"a",`, "ls", `{"n"`), fragment("", "", `:1}`), fragment(`"id":"b",`, "ls", ""), fragment("", "", `{"n":2}`)},
		"no index, no id":  {fragment("", "ls", `{"n":1}`), fragment("", "ls", `{"n":2}`)},
		"woven by index":   {fragment(`"index":0,`, "ls", `{"n"`), fragment(`"index":1,`, "ls", `{"n"`), fragment(`"index":0,`, "", `:1}`), fragment(`"index":1,`, "", `:2}`)},
		"woven by id":      {fragment(`"id":"a",`, "ls", `{"n"`), fragment(`"id":"b",`, "ls", `{"n"`), fragment(`"id":"a",`, "", `:1}`), fragment(`"id":"b",`, "", `:2}`)},
		"name repeated":    {fragment(`"index":0,`, "ls", `{"n"`), fragment(`"index":0,`, "ls", `:1}`), fragment(`"index":0,`, "ls", ""), fragment(`"index":1,`, "ls", `{"n":2}`)},
		"an id each chunk": {fragment(`"index":0,"id":"a",`, "ls", `{"n"`), fragment(`"index":0,"id":"x",`, "", `:1}`), fragment(`"index":1,"id":"b",`, "ls", `{"n":2}`)},
	} {
		r.want(fmt.Sprint(name, calls(r.ask(raw(chatDeltas(fragments...))))), name+`[ls{"n":1} ls{"n":2}]`)
	}
}

func TestChatReasoningDetailsAreRejoined(t *testing.T) {
	r := rigFor(t, "openai")
	r.ask(raw(chatDeltas(
		`{"reasoning":"One ","reasoning_details":[{"type":"reasoning.text","index":0,"text":"One ","signature":""}]}`,
		`{"reasoning":"two","reasoning_details":[{"type":"reasoning.text","index":0,"text":"two"}]}`,
		`{"reasoning":null,"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"S"},{"type":"reasoning.encrypted","index":0,"data":"D"}]}`,
		`{"content":"Hi."}`,
	)))
	r.user(contract.Text("more")...)
	r.ask(r.stream(say("Done.")))
	r.wantIn(r.last(), `"reasoning":"One two","reasoning_details":[{"index":0,"signature":"S","text":"One two","type":"reasoning.text"},{"data":"D","index":0,"type":"reasoning.encrypted"}]`)
}

func TestChatContentMayComeInParts(t *testing.T) {
	r := rigFor(t, "openai")
	reply := r.ask(raw(chatDeltas(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"Hi."}]}`)))
	r.want(r.heard(contract.EventThinking)+reply.Message.Text(), "Hm.Hi.")
}

func TestChatQuirksAreAttributes(t *testing.T) {
	r := rigFor(t, "openai", `model "m" { max_output = 99 }`, `quirks {
		system_role       = "developer"
		max_tokens_field  = "max_completion_tokens"
		thinking_field    = "reasoning.effort"
		no_stream_options = true
		cache_marks       = true
		call_id_length    = 9
		always_reasoning  = true
		strict_turns      = true
	}`)
	r.request.Thinking = "low"
	r.ask(r.stream(answer{calls: []call{listA}}))
	r.user(contract.Text("also")...)
	r.ask(r.stream(say("Done.")))
	r.want(r.read([]byte(r.last()))[1:], []string{"developer Be brief.", "user go", `call ls {"path":"a"}`, "result out0", "assistant …", "user also"})
	r.wantIn(r.last(), `"max_completion_tokens":99`, `"reasoning":{"effort":"low"}`, `"reasoning_content":""`, `"text":"also","cache_control"`)
	r.wantNotIn(r.last(), "stream_options", "max_tokens")
	_, id, _ := strings.Cut(r.last(), `"tool_call_id":"`)
	r.want(strings.IndexByte(id, '"'), 9)
}

func TestChatRefusesNothingByAModelsName(t *testing.T) {
	r := rigFor(t, "openai")
	r.request.Temperature = new(0.5)
	for _, id := range []string{"gpt-5", "o1-mini", "davinci", "gpt-6-sol"} {
		r.request.Model, _ = r.catalog.Resolve(t.Context(), "openai/"+id)
		r.ask(r.stream(say("Hi.")))
		r.wantIn(r.last(), `"model":"`+id+`"`)
	}
}

func TestAnthropicMarksTheBriefingAndTheLastTwoRequestsEnds(t *testing.T) {
	r := rigFor(t, "anthropic")
	r.ask(r.stream(answer{calls: []call{listA}}))
	r.ask(r.stream(answer{calls: []call{listA, listB}}))
	r.user(contract.Text("also")...)
	r.ask(r.stream(say("Done.")))
	const mark = `,"cache_control":{"type":"ephemeral"}}`
	r.wantIn(r.last(), `"Be brief."`+mark, `"out0"}]`+mark+"]}", `"also"`+mark)
	r.want(strings.Count(r.last(), mark), 3)
	r.want(r.sent()[0].header.Get("Anthropic-Version"), "2023-06-01")

	r.request.Session = "" // a summary is asked for once, and a cache write costs more
	r.ask(r.stream(say("Done.")))
	r.wantNotIn(r.last(), mark)
}

func TestAnthropicRedactedThinkingGoesBack(t *testing.T) {
	const redacted = `{"type":"redacted_thinking","data":"AAAA"}`
	r := rigFor(t, "anthropic")
	r.ask(raw(framed(`{"type":"content_block_start","index":0,"content_block":`+redacted+`}`) + framed(anthropicEvents(say("\n\n", ""))...)))
	r.user(contract.Text("more")...)
	r.ask(r.stream(say("Done.")))
	r.wantIn(r.last(), `{"role":"assistant","content":[`+redacted+`]}`)
}

func TestGeminiKeepsASignatureThatEndsAText(t *testing.T) {
	r := rigFor(t, "gemini")
	r.request.Tools = append(r.request.Tools, contract.ToolSpec{Name: "now", Schema: json.RawMessage(`{"type":"object","properties":{}}`)})
	r.ask(raw(r.unfinished(say("One ", "two.")) + framed(geminiLast(answer{}, []string{`{"text":"","thoughtSignature":"S"}`}))))
	r.user(contract.Text("more")...)
	r.ask(raw(framed(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`)), r.stream(say("Done.")))
	r.wantIn(r.last(), `{"text":"One two.","thoughtSignature":"S"}`, `{"name":"now","parametersJsonSchema":{"type":"object","properties":{}}}`)
	r.want(len(r.waits), 1)
}

func TestDeepNestingIsAFaultAndNoCrash(t *testing.T) {
	eachFormat(t, func(r *rig) {
		for _, depth := range []int{60_000, 1_000_000} {
			r.wantIn(r.fault(contract.FaultTransient, raw(framed(`{"x":`+strings.Repeat("[", depth)))).Message, "cannot read")
		}
	}, "retries = 0")
}

func TestChatClassesAnErrorOfSeveralLines(t *testing.T) {
	r := rigFor(t, "openai")
	r.want(r.ask(raw("{\n"+r.overloaded[1:]), r.stream(say("Hi."))).Message.Text(), "Hi.")
}

func TestRequestsAtOnceEachGetTheirOwnTools(t *testing.T) {
	const agents, steps = 4, 25
	eachFormat(t, func(r *rig) {
		r.play(slices.Repeat([]http.HandlerFunc{r.stream(say("Hi."))}, agents*steps)...)
		var group sync.WaitGroup
		for agent := range agents {
			request := r.request
			request.System, request.Tools = fmt.Sprint("agent_", agent), nil
			for range agent { // the first has none
				request.Tools = append(request.Tools, contract.ToolSpec{Name: request.System, Schema: r.request.Tools[0].Schema})
			}
			group.Go(func() {
				for range steps {
					_, err := r.catalog.Ask(r.Context(), request, nil, nil)
					r.want(err, nil)
				}
			})
		}
		group.Wait()
		for _, sent := range r.sent() {
			lines := r.read([]byte(sent.body))
			name := fmt.Sprint("agent_", len(lines)-2)
			r.want(lines, append(slices.Repeat([]string{"tool " + name}, len(lines)-2), "system "+name, "user go"))
		}
	})
}
