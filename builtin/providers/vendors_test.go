package providers_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"indus/engine/contract"
)

// These tests are for the ways in which particular vendors and servers behave.

func TestAModelGetsItsOwnCallIDsBackUnlessOneRepeats(t *testing.T) {
	eachFormat(t, func(r *rig) {
		first := call{id: "functions.ls:0", tool: "ls", args: "{}"}
		for range 2 {
			r.ask(r.stream(answer{calls: []call{first}}))
		}
		r.ask(r.stream(say("Done.")))
		r.want(strings.Count(r.last(), `"functions.ls:0"`), 2) // the first call, and its result

		r.request.Model, _ = r.catalog.Resolve(r.Context(), r.api+"/other")
		r.ask(r.stream(say("Done.")))
		r.wantNotIn(r.last(), "functions.ls:0")
	})
}

func TestAnIDOfOursGivesWayToTheSameOneOfTheModels(t *testing.T) {
	r := rigFor(t, "openai")
	for i := range 2 {
		r.ask(r.stream(answer{calls: []call{{id: "call_2", tool: "ls", args: "{}"}}}))
		ours := fmt.Sprint("call_", i+1)
		r.request.Messages[1+2*i].Calls()[0].ID, r.request.Messages[2+2*i].Parts[0].Result.CallID = ours, ours
	}
	r.ask(r.stream(say("Done.")))
	r.wantSent("call ls {}", "result out0", "call ls {}", "result out0")
}

func TestAReasoningModelThinksVisiblyByDefault(t *testing.T) {
	for _, test := range []struct{ api, model, want string }{
		{"openai", `reasoning = "effort"`, `"reasoning_effort":"medium"`},
		{"openai", "reasoning = \"effort\"\nlevels = [\"off\", \"high\"]", `"reasoning_effort":"high"`},
		{"openai-responses", `reasoning = "effort"`, `"reasoning":{"effort":"medium","summary":"auto"}`},
		{"anthropic", `reasoning = "adaptive"`, `"thinking":{"type":"adaptive","display":"summarized"},"output_config":{"effort":"medium"}`},
		{"anthropic", `reasoning = "budget"`, `"budget_tokens":10240`},
		{"gemini", `reasoning = "effort"`, `"thinkingConfig":{"includeThoughts":true,"thinkingLevel":"MEDIUM"}`},
	} {
		r := rigFor(t, test.api, "model \"m\" {\n"+test.model+"\n}")
		r.ask(r.stream(say("Hi.")))
		r.wantIn(r.last(), test.want)
	}
}

func TestATemperatureIsSentOnlyToAModelThatTakesOne(t *testing.T) {
	for takes, want := range map[bool]string{true: `"temperature":0.5`, false: `"type":"adaptive"`} {
		r := rigFor(t, "anthropic", fmt.Sprintf("model \"m\" {\nreasoning = \"adaptive\"\ntemperature = %t\n}", takes))
		r.request.Temperature = new(0.5)
		r.ask(r.stream(say("Hi.")))
		r.wantIn(r.last(), want)
		r.request.Thinking = "off"
		r.ask(r.stream(say("Hi.")))
		r.want(strings.Contains(r.last(), "temperature"), takes)
	}
}

func TestAServersOwnWayToStopThinkingIsAQuirk(t *testing.T) {
	r := rigFor(t, "openai", `quirks { thinking_off = { thinking = { type = "disabled" } } }`)
	r.request.Thinking = "off"
	r.ask(r.stream(say("Hi.")))
	r.wantIn(r.last(), `"thinking":{"type":"disabled"}`)
	r.wantNotIn(r.last(), "effort")
}

func TestBoundThinkingIsDroppedAndNotRefused(t *testing.T) {
	r := rigFor(t, "anthropic", "model \"m\" {\nreasoning = \"adaptive\"\nbound_thinking = true\n}", `headers = { anthropic-beta = "mine" }`)
	r.ask(r.stream(signed))
	r.wantIn(r.last(), `"block_binding":{"prefix_mismatch_behavior":"drop_block"}`)
	r.want(r.sent()[0].header.Get("Anthropic-Beta"), "mine,thinking-binding-controls-2026-08-01")

	r.request.Messages[1].Outdated = true
	r.ask(refuse(400, `{"error":{"message":"thinking.adaptive.block_binding: Extra inputs are not permitted"}}`), r.stream(say("Done.")))
	r.wantNotIn(r.sent()[1].body, signed.signature)
	r.wantNotIn(r.last(), "block_binding")
	r.want(r.sent()[2].header.Get("Anthropic-Beta"), "mine")
}

func TestAnAccountThatMayNotSeeReasoningStillGetsAnswers(t *testing.T) {
	r := rigFor(t, "openai-responses", `model "m" { reasoning = "effort" }`)
	r.ask(refuse(400, `{"error":{"message":"Your organization must be verified to generate reasoning summaries."}}`), r.stream(say("Hi.")))
	r.wantIn(r.last(), `"reasoning":{"effort":"medium"}`)
}

func TestAnthropicGetsAFailedCallsImageBesideTheResults(t *testing.T) {
	r := rigFor(t, "anthropic")
	r.ask(r.stream(answer{calls: []call{listA, listB}}))
	failed := r.request.Messages[2].Parts[0].Result
	failed.OK, failed.Images = false, []contract.Image{picture(8)}
	r.ask(r.stream(say("Seen.")))
	r.wantSent(`call ls {"path":"a"}`, `call ls {"path":"b"}`, "result out0", "result out1", "image")
	r.wantIn(r.last(), `"is_error":true`)
}

func TestGeminiNestsAnImageInItsResultForModelsThatTakeThat(t *testing.T) {
	r := rigFor(t, "gemini", `model "m" { nested_images = true }`)
	r.ask(r.stream(answer{calls: []call{listA}}))
	r.request.Messages[2].Parts[0].Result.Images = []contract.Image{picture(8)}
	r.ask(r.stream(say("Seen.")))
	r.wantSent(`call ls {"path":"a"}`, "result out0")
	r.wantIn(r.last(), `{"output":"out0"},"parts":[{"inlineData":{"mimeType":"image/png"`)
}

func TestGeminiContinuesAReplyAndEachPartIsPaidFor(t *testing.T) {
	r := rigFor(t, "gemini", `model "m" { price = { input = 1, output = 1 } }`)
	cut := raw(framed(`{"candidates":[{"content":{"parts":[{"text":"One "}]},"finishReason":"CONTINUATION","continuationToken":"dG9r"}],"usageMetadata":{"promptTokenCount":1000000}}`))
	reply := r.ask(cut, r.stream(say("two.")))
	r.want(fmt.Sprint(reply.Message.Text(), reply.Truncated, reply.Spend.Usage), fmt.Sprint("One two.", false, counted))
	r.want(reply.Others, []contract.Spend{{Model: "gemini/m", Usage: contract.Usage{Input: 1e6}, CostUSD: 1}})
	r.want(strings.Replace(r.last(), `,"continuationToken":"dG9r"`, "", 1), r.sent()[0].body)
	r.wantIn(r.last(), "dG9r")

	r.want(r.ask(slices.Repeat([]http.HandlerFunc{cut}, 20)...).Truncated, true)
	r.want(len(r.sent()), 2+9)
}

func TestAModelsSlipIsAskedAgainAndCostsItNoTool(t *testing.T) {
	const slip = `{"error":{"message":"parameters for tool ls did not match schema","type":"invalid_request_error","code":"tool_use_failed"}}`
	r := rigFor(t, "openai")
	r.ask(raw(framed(slip)), refuse(400, slip), r.stream(say("Hi.")))
	r.want(r.last(), r.sent()[0].body)
}

func TestGroqsOwnFieldHoldsItsUsageAndWhyItStopped(t *testing.T) {
	r := rigFor(t, "openai")
	const text = `{"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}],"x_groq":`
	reply := r.ask(raw(framed(text+`{"error":"over_capacity"}}`)), raw(framed(text+`{"usage":`+chatUsage+`}}`)))
	r.want(len(r.sent()), 2)
	r.want(reply.Spend.Usage, contract.Usage{Input: 70, Output: 9, CacheRead: 30})
}

func TestThinkingPartsGoBackWithTheirSignature(t *testing.T) {
	r := rigFor(t, "openai")
	r.ask(raw(chatDeltas(
		`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"One "}]}]}`,
		`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"two."}],"signature":"S"}]}`,
		`{"content":"Hi."}`,
	)))
	r.user(contract.Text("more")...)
	r.ask(r.stream(say("Done.")))
	r.wantIn(r.last(), `"content":[{"type":"thinking","thinking":[{"type":"text","text":"One two."}],"signature":"S"},{"type":"text","text":"Hi."}]`)
}

func TestTaggedReasoningIsNoAnswerHoweverItIsCut(t *testing.T) {
	r := rigFor(t, "openai")
	for _, test := range []struct{ content, thought, text string }{
		{"\n<think>a < b </thin</think>\n\nForty <think>.", "a < b </thin", "Forty <think>."},
		{"[THINK]Hm.[/THINK]Forty.", "Hm.", "Forty."},
		{"<think>Cut </th", "Cut </th", ""},
		{"<thing>", "", "<thing>"},
		{" <th", "", " <th"},
		{"Write <think>\nthen\n</think>\n", "", "Write <think>\nthen\n</think>\n"},
		{"```\n</think>\n```", "", "```\n</think>\n```"},
	} {
		for _, size := range []int{1, 3, 100} {
			var pieces []string
			for piece := range slices.Chunk([]byte(test.content), size) {
				pieces = append(pieces, string(piece))
			}
			reply, err := r.try(r.stream(say(pieces...)))
			got := []string{r.heard(contract.EventThinking), r.heard(contract.EventText), reply.Message.Text()}
			if err != nil || !slices.Equal(got, []string{test.thought, test.text, test.text}) {
				t.Errorf("%q in pieces of %d gave %q, %v", test.content, size, got, err)
			}
		}
	}

	r.want(r.ask(r.stream(say("Hm.\n</think>\n\n", "Forty."))).Message.Text(), "Forty.") // the template wrote the opening tag
	r.user(contract.Text("more")...)
	r.ask(r.stream(say("Done.")))
	r.wantSent("assistant <think>Hm.\n</think>\n\nForty.", "user more")
}

func TestAStrictTemplateIsLearnedFromOneRefusal(t *testing.T) {
	news := contract.Part{Type: contract.PartText, Text: "news", Added: true}
	r := rigFor(t, "openai", "retries = 0")
	r.user(contract.Text("again")...) // the first was interrupted
	reply := r.ask(refuse(500, `{"error":{"message":"Jinja Exception: conversation roles must alternate user and assistant roles"}}`), r.stream(answer{calls: []call{listA}}))
	r.want(reply.Repairs, []contract.Repair{{Model: "openai/m", Kind: contract.RepairStrictTurns}})
	r.user(news)
	r.ask(r.stream(answer{calls: []call{listB}}))
	r.request.Messages[6].Parts[0].Result.Images = []contract.Image{picture(8)}
	r.user(news)
	r.user(contract.Text("steer")...)
	r.ask(r.stream(say("Done.")))

	var sent struct{ Messages []struct{ Role string } }
	_ = json.Unmarshal([]byte(r.last()), &sent)
	r.want(fmt.Sprint(sent.Messages), "[{system} {user} {assistant} {tool} {assistant} {user} {assistant} {tool} {assistant} {user}]")
	r.want(r.read([]byte(r.last()))[2:], []string{
		"user go\n\nagain", `call ls {"path":"a"}`, "result out0", "assistant …", "user news",
		`call ls {"path":"b"}`, "result out0", "assistant …", "image", "user news", "user steer",
	})
}

func TestLoggedRepairsSpareANewProcessTheRefusals(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.request.Tools = append(r.request.Tools, jira)
		r.ask(r.stream(signed))
		r.attach(picture(400))
		stale := refuse(400, `{"error":{"message":"Invalid signature in thinking block"}}`)
		r.request.Repairs = r.ask(refuseImage, refuse(400, r.refusedTool), stale, r.stream(say("Hi."))).Repairs
		r.want(len(r.request.Repairs), 3)

		r.user(contract.Text("more")...)
		fresh := newRig(r.TB, r.dialect)
		fresh.request = r.request
		_, _ = fresh.try(r.stream(say("Done.")))
		r.want(len(r.ask(r.stream(say("Done."))).Repairs), 0)
		r.want(fresh.last(), r.last())

		r.request.Repairs, r.request.Tools = nil, nil // another session of the process
		r.request.Messages = r.request.Messages[:1]
		r.want(len(r.ask(r.stream(say("Done."))).Repairs), 0)
	})
}

func TestTheOutputLimitFitsWhatIsLeftOfTheWindow(t *testing.T) {
	eachFormat(t, func(r *rig) {
		for prompt, want := range map[int]string{1000: ":30000", 8000: ":22528", 28000: ":1024"} {
			r.request.PromptTokens = prompt
			r.ask(r.stream(say("Hi.")))
			r.wantIn(r.last(), `okens"`+want)
		}

		r.request.PromptTokens = 1000
		const refusal = `{"message":"This model's maximum context length is 16000 tokens. However, you requested %d tokens (%d in the messages, 30000 in the completion)."}`
		r.ask(refuse(400, fmt.Sprintf(refusal, 31000, 1000)), r.stream(say("Hi.")))
		r.wantIn(r.last(), `okens":14336`)
		_ = r.fault(contract.FaultOverflow, refuse(400, fmt.Sprintf(refusal, 45000, 15000)))
	}, "model \"m\" {\ncontext = 32000\nmax_output = 30000\n}")
}

func TestAnOverloadIsWaitedOutUnlessRetriesAreSet(t *testing.T) {
	for _, test := range []struct {
		attribute   string
		step        http.HandlerFunc
		least, most time.Duration
	}{
		{"", refuse(529, "Overloaded"), 3 * time.Minute, 4 * time.Minute},
		{"", refuse(429, "Slow down", "Retry-After-Ms", "1"), 3 * time.Minute, 4 * time.Minute},
		{"", refuse(500, "Broken"), time.Second, 8 * time.Second},
		{"retries = 4", refuse(529, "Overloaded"), time.Second, 8 * time.Second},
	} {
		r := rigFor(t, "anthropic", test.attribute)
		_ = r.fault(contract.FaultTransient, slices.Repeat([]http.HandlerFunc{test.step}, 20)...)
		var waited time.Duration
		for _, wait := range r.waits {
			waited += wait
		}
		if waited < test.least || waited > test.most {
			t.Errorf("with %q it waited %v", test.attribute, r.waits)
		}
	}
}

func TestAFailedAttemptIsPaidFor(t *testing.T) {
	r := rigFor(t, "anthropic", `model "m" { price = { input = 1000000 } }`)
	half := r.unfinished(say("Half"))
	reply, _ := r.try(raw(half), refuse(503, "busy"), raw(half+framed(`{"type":"message_delta","delta":{"stop_reason":"refusal"}}`)))
	paid := contract.Spend{Model: "anthropic/m", Usage: contract.Usage{Input: 70, CacheRead: 30, Output: 1}, CostUSD: 100}
	r.want(reply.Others, []contract.Spend{paid, paid})
}

func TestAFailureThatStatesItsUsageIsPaidFor(t *testing.T) {
	for api, failure := range map[string]string{
		"openai":           `{"error":{"code":502},"usage":{"prompt_tokens":2}}`,
		"openai-responses": `{"type":"response.failed","response":{"status":"failed","usage":{"input_tokens":2}}}`,
	} {
		r := rigFor(t, api, `model "m" { price = { input = 1000000 } }`)
		reply := r.ask(raw(framed(failure)), r.stream(say("Hi.")))
		r.want(reply.Others, []contract.Spend{{Model: api + "/m", Usage: contract.Usage{Input: 2}, CostUSD: 2}})
	}
}

func TestUsageMayComeInsideAChoice(t *testing.T) {
	r := rigFor(t, "openai")
	reply := r.ask(raw(framed(`{"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop","usage":{"prompt_tokens":2,"completion_tokens":1}}]}`)))
	r.want(reply.Spend.Usage, contract.Usage{Input: 2, Output: 1})
}

func TestACostThatTheServerReportsStands(t *testing.T) {
	r := rigFor(t, "openai", `model "m" { price = { input = 1000000 } }`)
	for cost, want := range map[string]float64{
		"0.25": 0.25, "null": 2, `{"total_cost":9}`: 2,
		`0.25,"cost_details":{"upstream_inference_cost":0.25}`:             0.25,
		`0.25,"cost_details":{"upstream_inference_cost":5},"is_byok":true`: 5.25,
		`0.25,"cost_details":null,"is_byok":true`:                          2,
	} {
		reply := r.ask(raw(r.unfinished(say("Hi.")) + framed(`{"usage":{"prompt_tokens":2,"cost":`+cost+`}}`, "[DONE]")))
		r.want(reply.Spend.CostUSD, want)
	}
}

func TestAnUnknownAuthorityNamesTheVariableThatAddsIt(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	r := rigFor(t, "openai")
	r.program.Providers.Get("openai").BaseURL = server.URL
	r.wantIn(r.fault(contract.FaultFatal).Message, "cannot trust", "SSL_CERT_FILE")
}
