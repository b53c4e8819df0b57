package endurance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sashabaranov/go-openai"

	"indus/builtin"
	"indus/engine/boot"
	"indus/engine/contract"
	"indus/engine/transcript"
	"indus/profiles"
	"indus/sprites"
)

// TestMain makes the test binary indus, when it is started as that.
func TestMain(m *testing.M) {
	if os.Getenv("BE_INDUS") != "" {
		os.Exit(boot.Main(builtin.Kit(), profiles.Files, sprites.Files))
	}
	os.Exit(m.Run())
}

// rig is a scratch home and workspace, with a model that refuses what a strict provider would.
type rig struct {
	t          *testing.T
	home, work string
	window     int
	server     *httptest.Server

	mutex     sync.Mutex
	play      func(step int, request chat) reply
	steps     int
	summaries int
}

type (
	chat  = openai.ChatCompletionRequest
	reply = openai.ChatCompletionMessage
)

func newRig(t *testing.T, window int, play func(step int, request chat) reply) *rig {
	r := &rig{t: t, home: t.TempDir(), work: t.TempDir(), window: window, play: play}
	r.server = httptest.NewServer(r)
	t.Cleanup(r.server.Close)
	config := fmt.Sprintf(`
settings { model = "mock/small" }
provider "mock" {
  api      = "openai"
  base_url = "%s/v1"
  model "small" { context = %d }
}`, r.server.URL, window)
	if err := os.WriteFile(filepath.Join(r.home, "indus.hcl"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) indus(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	command := exec.CommandContext(r.t.Context(), self, append(args, "--yolo")...)
	command.Dir = r.work
	command.Env = []string{"BE_INDUS=1", "HOME=" + r.home, "INDUS_HOME=" + r.home, "PATH=" + os.Getenv("PATH")}
	return command
}

func (r *rig) store() *transcript.Store {
	return transcript.NewStore(contract.Dirs{Data: filepath.Join(r.home, "data")})
}

func (r *rig) counts() (steps, summaries int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.steps, r.summaries
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil || request.Method != http.MethodPost {
		http.NotFound(w, request) // the client was killed, or is asking which models there are
		return
	}
	var asked chat
	tokens := len(body) / 4
	if err = json.Unmarshal(body, &asked); tokens > r.window {
		err = fmt.Errorf("it has %d tokens", tokens)
	}
	if err = errors.Join(err, validate(asked.Messages)); err != nil {
		r.t.Errorf("a request is not valid: %v", err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}

	r.mutex.Lock()
	answer := reply{Content: "The steps so far went well."}
	if len(asked.Tools) > 0 {
		r.steps++
		answer = r.play(r.steps, asked)
	} else if strings.Contains(asked.Messages[len(asked.Messages)-1].Content, "<conversation>") {
		r.summaries++
	}
	r.mutex.Unlock()

	chunk, _ := json.Marshal(openai.ChatCompletionStreamResponse{
		Choices: []openai.ChatCompletionStreamChoice{{
			Delta:        openai.ChatCompletionStreamChoiceDelta{Content: answer.Content, ToolCalls: answer.ToolCalls},
			FinishReason: openai.FinishReasonStop,
		}},
		Usage: &openai.Usage{PromptTokens: tokens, CompletionTokens: 20 + len(answer.Content)/4},
	})
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
}

// validate requires that each call is followed by its result, and that no message is empty.
func validate(messages []openai.ChatCompletionMessage) error {
	var waiting []openai.ToolCall
	for i, message := range messages {
		switch {
		case len(waiting) > 0 && message.ToolCallID == waiting[0].ID:
			waiting = waiting[1:]
		case len(waiting) > 0:
			return fmt.Errorf("message %d is not the result of %s", i, waiting[0].ID)
		case message.Role == openai.ChatMessageRoleTool:
			return fmt.Errorf("message %d answers no call", i)
		case message.Content == "" && len(message.ToolCalls) == 0:
			return fmt.Errorf("message %d is empty", i)
		default:
			waiting = message.ToolCalls
		}
	}
	if len(waiting) > 0 || len(messages) == 0 || messages[len(messages)-1].Role == openai.ChatMessageRoleAssistant {
		return errors.New("it does not end with something to answer")
	}
	return nil
}

func call(tool, arguments string, values ...any) openai.ToolCall {
	return openai.ToolCall{Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: tool, Arguments: fmt.Sprintf(arguments, values...)}}
}

// saying numbers its calls from zero in every reply, as small servers do.
func saying(text string, calls ...openai.ToolCall) reply {
	for i := range calls {
		calls[i].ID, calls[i].Index = fmt.Sprint("call_", i), &i
	}
	return reply{Content: text, ToolCalls: calls}
}

func mentions(request chat, text string) bool {
	return slices.ContainsFunc(request.Messages, func(message openai.ChatCompletionMessage) bool {
		return strings.Contains(message.Content, text)
	})
}
