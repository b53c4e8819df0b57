package runners_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"indus/builtin"
	"indus/engine/boot"
	"indus/profiles"
	"indus/sprites"
)

func TestThirtySubagentsShareAServerAndNothingOutlivesTheRun(t *testing.T) {
	const subagents = 30
	need(t, "mcp-server-everything")
	var calls, replies string
	for i := range subagents {
		calls += fmt.Sprintf("call \"task\" {\nagent = \"caller\"\nprompt = \"job %d.\"\n}\n", i)
		replies += fmt.Sprintf(`
			reply {
			  match = "job %[1]d."
			  call "mcp__shared__echo" { message = "from %[1]d" }
			}
			reply {
			  match = "job %[1]d."
			  text  = "Called."
			}`, i)
	}
	p := newPlace(t, scripted(replies+"\nreply {\n"+calls+"}\nreply { text = \"Done.\" }")+`
		agent "caller" {
		  description = "Calls."
		  role        = "subagent"
		}
		mcp "shared" {
		  shell   = "echo $$ >> starts; exec mcp-server-everything"
		  effect  = "read"
		  timeout = "2m"
		}`, nil)
	t.Setenv("INDUS_HOME", p.home)
	t.Setenv("HOME", p.home)
	before := goleak.IgnoreCurrent()

	var output strings.Builder
	stdio := boot.Stdio{Stdin: strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"submit","params":{"input":"go"}}`), Stdout: &output, Stderr: t.Output()}
	code := boot.Run(t.Context(), builtin.Kit(), []fs.FS{profiles.Files, sprites.Files}, []string{"--rpc", "--cwd", p.work}, stdio)
	if echoes := strings.Count(output.String(), "Echo: from"); code != 0 || echoes != subagents {
		t.Fatalf("exit %d with %d echoes:\n%s", code, echoes, output.String())
	}

	goleak.VerifyNone(t, before)
	starts := strings.Fields(read(t, filepath.Join(p.work, "starts")))
	if len(starts) != 1 {
		t.Fatalf("the server started %d times", len(starts))
	}
	pid, _ := strconv.Atoi(starts[0])
	if server, err := os.FindProcess(pid); err == nil && server.Signal(syscall.Signal(0)) == nil {
		t.Error("the server outlived the run")
	}
}
