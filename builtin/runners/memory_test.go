package runners_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"indus/engine/contract"
)

// release builds indus as it is shipped, since the test binary is larger.
func release(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "indus")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, "indus")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return path
}

// peak returns the most memory that the server has had resident, in MB.
func (s *served) peak() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid))
	if err != nil {
		s.Skip("memory is read from /proc")
	}
	kilobytes, err := strconv.ParseFloat(matches(`VmHWM:\s*(\d+)`, string(status))[0], 64)
	s.must(err)
	return kilobytes * 1024 / 1e6
}

// readAndReply is an agent's script: it reads a 20 KB file, and then streams 500 words for long enough that all overlap.
func readAndReply(match string) string {
	return fmt.Sprintf("reply {\nmatch = %[1]q\ncall \"read\" { path = \"notes.txt\" }\n}\nreply {\nmatch = %[1]q\ntext = local.words\ndelay = \"5s\"\n}\n", match)
}

func benchServer(b *testing.B, program, replies string) *served {
	config := fmt.Sprintf(`
		locals { words = %q }
		provider "script" {
		  api = "script"
		  %s
		}
		settings {
		  model = "script/model"
		  subagents { parallel = 20 }
		}`, strings.Repeat("word ", 500), replies)
	p := newPlace(b, config, map[string]string{"notes.txt": strings.Repeat("A line of forty bytes, or thereabouts.\n", 500)})
	p.program = program
	return p.serve()
}

// converse runs a turn with a client following its events.
func (s *served) converse(session, input string) {
	stream := s.request(http.MethodGet, session+"/events", "")
	s.Cleanup(func() { stream.Close() })
	go func() { _, _ = io.Copy(io.Discard, stream) }()
	if outcome := post[contract.Outcome](s, session+"/submit", fmt.Sprintf(`{"input":%q}`, input)); outcome.Status != contract.StatusDone {
		s.Errorf("%+v", outcome)
	}
}

func BenchmarkTwoHundredSessions(b *testing.B) {
	const sessions, limit = 200, 200
	program := release(b)
	var replies string
	for i := range sessions {
		replies += readAndReply(fmt.Sprintf("job %d.", i))
	}
	for b.Loop() {
		server := benchServer(b, program, replies)
		var clients sync.WaitGroup
		for i := range sessions {
			session := server.open("")
			clients.Go(func() { server.converse(session, fmt.Sprintf("job %d.", i)) })
		}
		clients.Wait()
		if b.ReportMetric(server.peak(), "peak-MB"); server.peak() > limit {
			b.Errorf("%.0f MB, over the limit of %d", server.peak(), limit)
		}
	}
}

func BenchmarkTwentySubagents(b *testing.B) {
	const subagents, limit = 20, 20
	program := release(b)
	replies, calls := readAndReply("alone"), ""
	for i := range subagents {
		replies += readAndReply(fmt.Sprintf("job %d.", i))
		calls += fmt.Sprintf("call \"task\" {\nagent = \"explore\"\nprompt = \"job %d.\"\n}\n", i)
	}
	replies += "reply {\n" + calls + "}\nreply { text = \"Done.\" }"
	for b.Loop() {
		server := benchServer(b, program, replies)
		server.converse(server.open(""), "alone")
		before := server.peak()
		session := server.open("")
		server.converse(session, "delegate")
		if words := post[contract.Snapshot](server, session+"/snapshot", "").Seq; words < subagents*500 {
			b.Errorf("only %d events, so not every subagent ran", words)
		}
		added := server.peak() - before
		if b.ReportMetric(added, "added-MB"); added > limit {
			b.Errorf("%.0f MB, over the limit of %d", added, limit)
		}
	}
}
