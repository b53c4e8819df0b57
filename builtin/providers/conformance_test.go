package providers_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"indus/engine/contract"
)

var (
	listA   = call{id: "a", tool: "ls", args: `{"path":"a"}`}
	listB   = call{id: "b", tool: "ls", args: `{"path":"b"}`, index: 1}
	signed  = answer{novel: `,"novel":1.50`, thought: "I ponder <é>.", signature: "c2ln/bmF0+dXJl==", text: []string{"Looking."}, calls: []call{listA}}
	counted = contract.Usage{Input: 70, CacheRead: 30, Output: 9}
)

func TestTextStreamsAndIsCountedAndPriced(t *testing.T) {
	eachFormat(t, func(r *rig) {
		reply := r.ask(r.stream(answer{thought: "Hm.", text: []string{"Hel", "lo \"世界\"\n"}}))
		r.want(reply.Message.Text(), "Hello \"世界\"\n")
		r.want(r.heard(contract.EventText), "Hello \"世界\"\n")
		r.want(r.heard(contract.EventThinking), "Hm.")
		r.want(reply.Spend, contract.Spend{Model: r.api + "/m", Usage: counted, CostUSD: (70*2 + 30*1 + 9*10) / 1e6})
		r.want(reply.Message.Origin, r.api+"/m")
		r.wantSent()
		sent := r.sent()[0]
		r.want(sent.path, r.path)
		r.want(sent.header.Get(r.keyHeader), fmt.Sprintf(r.key, testKey))
		r.want(sent.header.Get("X-Team"), "blue")
	}, `headers = { X-Team = "blue" }`, `model "m" { price = { input = 2, output = 10, cache_read = 1 } }`)
}

func TestCallsAreToldApartWhateverTheirIndexesAndIDs(t *testing.T) {
	for name, second := range map[string]call{
		"distinct":   listB,
		"same index": {id: "b", tool: "ls", args: listB.args},
		"same id":    {id: "a", tool: "ls", args: listB.args, index: 1},
		"empty id":   {tool: "ls", args: listB.args, index: 1},
		"unfit id":   {id: "functions.ls:0|" + strings.Repeat("x", 400), tool: "ls", args: listB.args, index: 1},
		"all same":   {id: "a", tool: "ls", args: listB.args, object: true},
	} {
		t.Run(name, func(t *testing.T) {
			eachFormat(t, func(r *rig) {
				for range 2 { // the same ids come in every turn
					r.want(calls(r.ask(r.stream(answer{calls: []call{listA, second}}))), []string{`ls{"path":"a"}`, `ls{"path":"b"}`})
				}
				r.ask(r.stream(say("Done.")))
				step := []string{`call ls {"path":"a"}`, `call ls {"path":"b"}`, "result out0", "result out1"}
				r.wantSent(append(step, step...)...)
			})
		})
	}
}

func TestArgumentsMayBeEmptyOrAnObject(t *testing.T) {
	eachFormat(t, func(r *rig) {
		reply := r.ask(r.stream(answer{calls: []call{{id: "a", tool: "ls"}, {id: "b", tool: "ls", args: `{ "n": 1.50 }`, object: true, index: 1}}}))
		r.want(calls(reply), []string{"ls{}", `ls{"n":1.50}`})
	})
}

func TestCutArgumentsAreNeverMended(t *testing.T) {
	eachFormat(t, func(r *rig) {
		for _, args := range []string{`{"path":`, `{"path":"a"}{"path":"b"}`, `["a"]`, ""} {
			r.request.Messages = r.request.Messages[:1]
			reply := r.ask(r.stream(answer{calls: []call{{id: "a", tool: "ls", args: args}}, finish: "length"}))
			if call := reply.Message.Calls()[0]; !reply.Truncated || call.Malformed == "" || !strings.Contains(call.Malformed, args) {
				r.Errorf("%s gave %+v, truncated %t", args, call, reply.Truncated)
			}
			r.ask(r.stream(say("Sorry.")))
			r.wantSent("call ls {}", "result out0")
		}
	})
}

func TestTheContentDecidesAndNotTheFinishReason(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.want(len(calls(r.ask(r.stream(answer{calls: []call{listA}, finish: "stop"})))), 1)
		reply := r.ask(r.stream(answer{text: []string{"Done."}, finish: "calls"}))
		r.want(fmt.Sprint(reply.Message.Text(), calls(reply)), "Done.[]")
	})
}

func TestAnErrorInsideAStreamIsClassedLikeItsHTTPForm(t *testing.T) {
	eachFormat(t, func(r *rig) {
		reply := r.ask(raw(r.unfinished(say("Half"))+framed(r.overloaded)), r.stream(say("Whole.")))
		r.want(reply.Message.Text(), "Whole.")
		r.wantIn(r.heard(contract.EventRetry), "Overloaded")
		r.want(r.fault(contract.FaultOverflow, raw(framed(r.overflow))).Limit, 8192)
		r.want(r.fault(contract.FaultOverflow, raw(r.overflow)).Limit, 8192)
		r.wantIn(r.fault(contract.FaultFatal, raw(framed(`{"error":{"type":"invalid_request_error","message":"No such thing"}}`))).Message, "No such thing")
	})
}

func TestOddlyFramedRepliesAreRead(t *testing.T) {
	eachFormat(t, func(r *rig) {
		a := answer{text: []string{"One ", "two."}, calls: []call{listA}}
		plain := framed(r.dialect.events(a)...)
		for name, body := range map[string]string{
			"pings":           strings.Repeat(": ping\n\n", 900) + strings.ReplaceAll(plain, "\n\n", "\n\n"+strings.Repeat(": ping\n\n", 400)),
			"bare chunks":     framed(`{}`, `{"error":null,"choices":[]}`, `{"type":"ping"}`) + plain,
			"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
			"named, no space": strings.ReplaceAll(plain, "data: ", "event: x\nid: 1\ndata:"),
			"split data":      strings.ReplaceAll(plain, "data: {", "data: {\ndata: "),
			"split at error":  "data: {\n" + framed(`"error":null}`) + plain,
			"no last newline": strings.TrimSuffix(strings.TrimSpace(plain), "\n\ndata: [DONE]"),
			"plain JSON":      "\n" + strings.ReplaceAll(r.whole(a), `,"usage`, ",\n  \"usage") + "\n",
		} {
			reply := r.ask(raw(body))
			r.want(fmt.Sprint(name, reply.Message.Text(), calls(reply), reply.Spend.Usage), fmt.Sprint(name, `One two.[ls{"path":"a"}] `, counted))
			r.want(r.heard(contract.EventText), "One two.")
		}
	})
}

func TestABrokenStreamIsDroppedAndRetried(t *testing.T) {
	eachFormat(t, func(r *rig) {
		half := r.unfinished(answer{text: []string{"Half"}, calls: []call{listA}})
		reply := r.ask(hangUp, raw(half), raw(half[:len(half)-9]), raw(""), r.stream(say("Whole.")))
		r.want(fmt.Sprint(reply.Message.Text(), calls(reply)), "Whole.[]")
		r.want(len(r.waits), 4)
		r.want(r.events[len(r.events)-2].Type, contract.EventRetry)
	})
}

func TestAWholeReplyIsKeptThoughItsConnectionThenBreaks(t *testing.T) {
	eachFormat(t, func(r *rig) {
		events := r.dialect.events(say("Whole."))
		cut := refuse(200, framed(events[:len(events)-r.closing+1]...), "Content-Length", "99999")
		r.want(r.ask(cut).Message.Text(), "Whole.")
	})
}

func TestAConnectionIsKeptAndQuietlyReplacedOnceTheServerClosesIt(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.ask(refuse(503, "busy"), hangUp, r.stream(say("Hi.")))
		r.want(len(r.waits), 1)
		r.want(r.sent()[0].peer == r.sent()[1].peer, true)
		r.want(r.sent()[2].header["Idempotency-Key"] == nil, true)
	})
}

func TestAServerThatWasNeverThereIsAFaultAtOnce(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.server.Close()
		r.wantIn(r.fault(contract.FaultFatal).Message, "cannot reach "+r.server.URL)
	})
}

func TestASilentStreamIsRetried(t *testing.T) {
	eachFormat(t, func(r *rig) {
		fault := r.fault(contract.FaultTransient, stall(r.unfinished(say("Half"))), stall(""))
		r.wantIn(fault.Message, "sent nothing for 50ms", "idle_timeout", "2 attempts")
	}, `idle_timeout = "50ms"`, "retries = 1")
}

func TestAnAbortKeepsOnlyTheTextSoFar(t *testing.T) {
	eachFormat(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		r.play(stall(r.unfinished(signed)))
		reply, err := r.catalog.Ask(ctx, r.request, nil, func(event contract.Event) {
			if event.Type == contract.EventText {
				cancel()
			}
		})
		r.want(errors.Is(err, context.Canceled), true)
		r.want(reply.Message.Parts, []contract.Part{{Type: contract.PartText, Text: "Looking."}})
		r.want(len(r.sent()), 1)
	})
}

func TestReasoningGoesBackUntouchedToItsOwnModelAlone(t *testing.T) {
	kept := map[string][]string{
		"openai":           {`"reasoning_content":"I ponder \u003cé\u003e."`, `"extra_content":{"google":{"thought_signature":"c2ln/bmF0+dXJl=="}}`},
		"openai-responses": {responsesItems(signed)[0], `"phase":"commentary"`, `"id":"fc_0"`},
		"anthropic":        {`{"type":"thinking","thinking":"I ponder <é>.","signature":"c2ln/bmF0+dXJl=="}`},
		"gemini":           {`{"functionCall":{"id":"a","name":"ls","args":{"path":"a"}},"thoughtSignature":"c2ln/bmF0+dXJl=="}`},
	}
	eachFormat(t, func(r *rig) {
		r.ask(r.stream(signed))
		r.ask(r.stream(say("Done.")))
		r.wantIn(r.last(), kept[r.api]...)

		r.request.Model, _ = r.catalog.Resolve(r.Context(), r.api+"/other")
		r.user(contract.Text("more")...)
		r.ask(r.stream(say("Done.")))
		r.wantNotIn(r.last(), "ponder", signed.signature, "fc_0", "msg_1")
	})
}

func TestASessionCanChangeProviderMidway(t *testing.T) {
	for _, next := range dialects {
		t.Run("to "+next.api, func(t *testing.T) {
			eachFormat(t, func(from *rig) {
				from.ask(from.stream(answer{thought: "I ponder.", signature: signed.signature})) // nothing of this is for others
				from.user(contract.Text("and?")...)
				from.ask(from.stream(signed))
				r := newRig(from.TB, next)
				r.request.Messages = from.request.Messages
				r.ask(r.stream(say("Done.")))
				r.wantSent("user and?", "assistant Looking.", `call ls {"path":"a"}`, "result out0")
				if next.api != from.api {
					r.wantNotIn(r.last(), "ponder", signed.signature)
				}
			})
		})
	}
}

func TestOpaqueDataStaysInItsFormatWhenAProvidersAPIChanges(t *testing.T) {
	eachFormat(t, func(from *rig) {
		from.ask(from.stream(signed))
		for _, next := range dialects {
			if r := newRig(from.TB, next); next.api != from.api {
				r.request.Messages = from.request.Messages
				r.request.Messages[1].Origin = r.request.Model.Name
				r.ask(r.stream(say("Done.")))
				r.wantNotIn(r.last(), "ponder", signed.signature)
			}
		}
	})
}

func TestEachRequestBeginsWithTheBytesOfTheOneBefore(t *testing.T) {
	eachFormat(t, func(r *rig) {
		var before string
		for step := range 12 {
			if step%4 == 3 {
				r.ask(r.stream(say("Done.")))
				r.user(contract.Text("next")...)
			} else {
				r.ask(r.stream(signed))
			}
			body := strings.ReplaceAll(r.last(), `,"cache_control":{"type":"ephemeral"}`, "") // marks move, and are not content
			if !strings.HasPrefix(body, strings.TrimSuffix(before, "]}")) {
				r.Fatalf("request %d is\n%s\nafter\n%s", step, body, before)
			}
			before = body
		}
	}, `extra_body = { seed = 1, vendor = { b = 2, a = 1 } }`)
}

func TestALongConversationIsSentAsANewProcessWouldSendIt(t *testing.T) {
	eachFormat(t, func(r *rig) {
		for range 30 {
			r.ask(r.stream(signed))
		}
		for _, change := range []func(){
			func() {},
			func() { r.user(contract.Text("one")...); r.user(contract.Text("two")...) },
			func() { r.request.Messages = r.request.Messages[:51] },
			func() {
				pruned := *r.request.Messages[20].Parts[0].Result
				pruned.Output = "pruned"
				r.request.Messages[20].Parts = []contract.Part{{Type: contract.PartResult, Result: &pruned}}
			},
			func() { r.request.Messages[9].Origin = "" },
			func() { r.request.System = "" },
			func() { r.request.Tools[0].Description = "List a folder." },
			func() { r.request.Tools[0].Schema = json.RawMessage(`{"type":"object","properties":{}}`) },
			func() { r.request.Tools = nil },
			func() { r.request.Model, _ = r.catalog.Resolve(r.Context(), r.api+"/other") },
		} {
			change()
			fresh := newRig(r.TB, r.dialect, "quirks { cache_marks = true }")
			fresh.request = r.request
			_, _ = fresh.try(r.stream(signed))
			r.ask(r.stream(signed))
			r.want(r.last(), fresh.last())
		}
	}, "quirks { cache_marks = true }")
}

func TestThePlainestRequestIsTheDefault(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.ask(r.stream(say("Hi.")))
		r.wantNotIn(r.last(), "developer", `"strict":true`, "temperature", "thinking", "effort", "null")
		if strings.HasPrefix(r.api, "openai") {
			r.wantIn(r.last(), `"role":"user","content":"go"`)
		}
	})
}

func TestExtraBodyMergesAndTemperatureZeroIsSent(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.request.Temperature = new(0.0)
		r.ask(r.stream(say("Hi.")))
		r.wantIn(r.last(), `"temperature":0`, `"vendor":{"a":1,"b":3}`)
		r.wantNotIn(r.last(), `"stream":`)
		r.wantSent()
	}, `extra_body = { vendor = { a = 1, b = 2 }, stream = null }`, `model "m" { extra_body = { vendor = { b = 3 } } }`)
}

func TestRateLimitsAreWaitedForOnlyWhenShort(t *testing.T) {
	const tokens = `{"error":{"message":"Too many tokens per minute: reduce the prompt's context length"}}`
	eachFormat(t, func(r *rig) {
		r.ask(refuse(429, tokens, "Retry-After", "7"), r.stream(say("Hi.")))
		r.want(r.waits, []time.Duration{7 * time.Second})
		r.want(fmt.Sprint(r.events[0].Type, r.events[0].Attempt, r.events[0].WaitMS), "retry1 7000")

		r.wantIn(r.fault(contract.FaultTransient, refuse(429, tokens, "Retry-After", "259200")).Message, "72h")
		_ = r.fault(contract.FaultFatal, refuse(429, `{"error":{"message":"Check your plan","code":"insufficient_quota"}}`))
		r.want(len(r.sent()), 4)
	})
}

func TestRetriesBackOffAndEnd(t *testing.T) {
	eachFormat(t, func(r *rig) {
		down := refuse(503, "<html>upstream\n  down</html>")
		r.wantIn(r.fault(contract.FaultTransient, down, down, down, down).Message, "upstream down", "HTTP 503", "4 attempts")
		if len(r.waits) != 3 || r.waits[0] <= 0 || r.waits[1] <= r.waits[0] || r.waits[2] <= r.waits[1] {
			r.Errorf("waited %v", r.waits)
		}
	}, "retries = 3")
}

func TestARefusedKeySaysHowToSignInAndIsNotShown(t *testing.T) {
	eachFormat(t, func(r *rig) {
		message := r.fault(contract.FaultAuth, refuse(401, `{"error":{"message":"Incorrect key `+testKey+`"}}`)).Message
		r.wantIn(message, "indus signin "+r.api, "api_key")
		r.wantNotIn(message, testKey)
		r.want(len(r.sent()), 1)
	})
}

func TestAnOverflowIsHandedBackAtOnce(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.want(r.fault(contract.FaultOverflow, refuse(400, r.overflow)).Limit, 8192)
		r.want(len(r.sent()), 1)
	})
}

func TestAWrongAddressIsNamedAndNoRedirectIsFollowed(t *testing.T) {
	eachFormat(t, func(r *rig) {
		r.wantIn(r.fault(contract.FaultFatal, refuse(307, "", "Location", "/elsewhere")).Message, "/elsewhere", "base_url")
		r.wantIn(r.fault(contract.FaultFatal, raw("<!doctype html>")).Message, "web page", "base_url")
		r.wantIn(r.fault(contract.FaultFatal, refuse(404, "no such page")).Message, "(HTTP 404) at /", "base_url")
		r.want(len(r.sent()), 3)
	})
}
