package test_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indus/builtin"
	"indus/engine/boot"
	"indus/engine/process"
	"indus/profiles"
	"indus/sprites"
)

func TestMain(m *testing.M) {
	process.Reexec()
	os.Exit(m.Run())
}

func TestEachTaskFailsUntouchedAndPassesWhenSolved(t *testing.T) {
	for _, program := range []string{"sh", "python3", "node", "go"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the tasks need %s", program)
		}
	}
	t.Setenv("INDUS_HOME", t.TempDir())
	tasks := filepath.Join("..", "..", "..", "testdata", "tasks")
	var stdout, stderr bytes.Buffer
	boot.Run(t.Context(), builtin.Kit(), []fs.FS{profiles.Files, sprites.Files}, []string{
		"test", "--live", "--json", "--model", "idle,solver", "--cwd", t.TempDir(),
		"--config", filepath.Join(tasks, "tasks.hcl"), "--config", filepath.Join(tasks, "solutions.hcl"),
	}, boot.Stdio{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr})

	var report struct {
		Runs []struct {
			Name, Model string
			Passed      bool
			Failures    []string
		}
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil || len(report.Runs) != 2*12 {
		t.Fatalf("got %d runs, %v: %s", len(report.Runs), err, &stderr)
	}
	for _, run := range report.Runs {
		failures := strings.Join(run.Failures, "\n")
		if solved := strings.HasPrefix(run.Model, "solver/"); run.Passed != solved {
			t.Errorf("%s: passed is %t\n%s", run.Name, run.Passed, failures)
		} else if !solved && !strings.Contains(failures, `"works" ended with status`) {
			t.Errorf("%s failed, but not by its check:\n%s", run.Name, failures)
		}
	}
}
