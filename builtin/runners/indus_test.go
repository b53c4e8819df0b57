// The tests here run the whole of indus through each of its channels.
package runners_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indus/builtin"
	"indus/engine/boot"
	"indus/engine/contract"
	"indus/engine/process"
	"indus/profiles"
	"indus/sprites"
)

// TestMain makes the test binary indus itself when a test starts it.
func TestMain(m *testing.M) {
	if os.Getenv("INDUS_HOME") != "" && os.Getenv("BE_INDUS") != "" {
		os.Exit(boot.Main(builtin.Kit(), profiles.Files, sprites.Files))
	}
	process.Reexec() // for the tests that run indus in this process
	os.Exit(m.Run())
}

// place is a user's configuration, and a folder to work in.
type place struct {
	testing.TB
	program, home, work string
}

func newPlace(t testing.TB, config string, files map[string]string) *place {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	p := &place{TB: t, home: filepath.Join(root, "home"), work: filepath.Join(root, "work")}
	p.program, _ = os.Executable()
	p.must(os.Mkdir(p.home, 0o755))
	p.must(os.Mkdir(p.work, 0o755))
	for _, local := range []string{"ollama", "llamacpp", "lmstudio", "vllm"} { // listing models would ask their ports
		config += "\nprovider \"" + local + "\" { enabled = false }"
	}
	p.must(os.WriteFile(filepath.Join(p.home, "indus.hcl"), []byte(config), 0o644))
	for name, text := range files {
		p.must(os.WriteFile(filepath.Join(p.work, name), []byte(text), 0o644))
	}
	return p
}

// scripted returns a configuration whose model plays these reply blocks.
func scripted(replies string) string {
	return "settings { model = \"script/model\" }\nprovider \"script\" {\napi = \"script\"\n" + replies + "\n}\n"
}

func (p *place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *place) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Stderr = p.work, p.Output()
	command.Env = []string{"BE_INDUS=1", "INDUS_HOME=" + p.home, "HOME=" + p.home, "PATH=" + os.Getenv("PATH"), "INDUS_TOKEN=secret-token"}
	return command
}

// run returns what indus prints for an input.
func (p *place) run(input string, args ...string) []byte {
	p.Helper()
	command := p.command(p.program, args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.Output()
	if err != nil {
		p.Fatalf("indus %s: %v\n%s", args, err, output)
	}
	return output
}

func decodeLines[T any](t testing.TB, output []byte) (values []T) {
	t.Helper()
	for line := range bytes.Lines(output) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		values = append(values, value)
	}
	return values
}

// served is a running "indus serve".
type served struct {
	*place
	url string
	pid int
}

func (p *place) serve(flags ...string) *served {
	command := p.command(p.program, append([]string{"serve"}, flags...)...)
	stdout, err := command.StdoutPipe()
	p.must(err)
	p.must(command.Start())
	p.Cleanup(func() {
		p.must(command.Process.Signal(os.Interrupt))
		p.must(command.Wait())
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	p.must(err)
	return &served{p, strings.TrimSpace(url), command.Process.Pid}
}

func (s *served) request(method, path, body string) io.ReadCloser {
	s.Helper()
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer secret-token")
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(response.Body)
		s.Fatalf("%s %s: %s %s", method, path, response.Status, text)
	}
	return response.Body
}

func post[Answer any](s *served, path, body string) (answer Answer) {
	s.Helper()
	stream := s.request(http.MethodPost, path, body)
	defer stream.Close()
	s.must(json.NewDecoder(stream).Decode(&answer))
	return answer
}

// open returns the path of a new session.
func (s *served) open(body string) string {
	return "/sessions/" + post[struct{ ID string }](s, "/sessions", body).ID
}

// turn runs one input in a session, closes that, and returns all its events.
func (s *served) turn(session, input string) (contract.Outcome, []contract.Event) {
	stream := s.request(http.MethodGet, session+"/events", "")
	defer stream.Close()
	outcome := post[contract.Outcome](s, session+"/submit", `{"input":"`+input+`"}`)
	s.request(http.MethodDelete, session, "").Close()
	text, err := io.ReadAll(stream)
	s.must(err)
	var lines []byte
	for line := range bytes.Lines(text) {
		if data, ok := bytes.CutPrefix(line, []byte("data: ")); ok {
			lines = append(lines, data...)
		}
	}
	return outcome, decodeLines[contract.Event](s, lines)
}

// need returns the path of an outside program, or skips.
func need(t testing.TB, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not on PATH; .ci/servers installs it", program)
	}
	return path
}
