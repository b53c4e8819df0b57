//go:build unix

package process

import (
	"strings"
	"testing"

	"indus/dsl"
)

func (s site) jobs(t *testing.T) *Jobs {
	jobs := NewJobs(s, t.TempDir())
	t.Cleanup(func() { jobs.Close() })
	return jobs
}

// readUntil collects a job's output until it ends with want.
func readUntil(t *testing.T, jobs *Jobs, id, want string) string {
	t.Helper()
	all := ""
	for !strings.HasSuffix(all, want) {
		text, info, err := jobs.Output(t.Context(), id)
		if all += text; err != nil || !info.Running && !strings.HasSuffix(all, want) {
			t.Fatalf("got %q, %+v, %v", all, info, err)
		}
	}
	return all
}

func TestJobTakesInputAndGivesEachLineOnce(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		jobs := s.jobs(t)
		job, err := jobs.Start(s.launch(dsl.Line{Script: `echo ready; read -r name; echo "hello $name"; exit 3`}))
		if err != nil || job.ID != "1" || !job.Running {
			t.Fatalf("got %+v, %v", job, err)
		}
		readUntil(t, jobs, job.ID, "ready\n")
		if err := jobs.Input(job.ID, "there\n"); err != nil {
			t.Fatal(err)
		}
		if got := readUntil(t, jobs, job.ID, "there\n"); got != "hello there\n" {
			t.Errorf("got %q", got)
		}
		for job.Running {
			_, job, _ = jobs.Output(t.Context(), job.ID)
		}
		if job.Code != 3 {
			t.Errorf("got %+v", job)
		}
		if err := jobs.Input(job.ID, "again\n"); err == nil {
			t.Error("a job that has ended took input")
		}
	})
}

func TestStoppingAJobEndsWhatItLeftBehind(t *testing.T) {
	everywhere(t, func(t *testing.T, s site) {
		up, dead := lifeline(t, s.sandbox.Workspace.Root)
		jobs := s.jobs(t)
		job, _ := jobs.Start(s.launch(dsl.Line{Script: holdLifeline + "sleep 3600 &"}))
		up()
		for job.Running {
			_, job, _ = jobs.Output(t.Context(), job.ID)
		}
		if _, err := jobs.Stop(job.ID); err != nil {
			t.Fatal(err)
		}
		dead()
	})
}

func TestClosingJobsStopsThem(t *testing.T) {
	s := newSite(t, dsl.SandboxOff)
	jobs := s.jobs(t)
	for range maxRunningJobs {
		if _, err := jobs.Start(s.launch(dsl.Line{Argv: []string{"sleep", "3600"}})); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := jobs.Start(s.launch(dsl.Line{Script: "true"})); err == nil {
		t.Error("one job too many was started")
	}
	jobs.Close()
	for _, job := range jobs.List() {
		if job.Running || job.Command != "sleep 3600" {
			t.Errorf("got %+v", job)
		}
	}
}

func TestUnknownJobIsAnErrorThatSaysWhichExist(t *testing.T) {
	s := newSite(t, dsl.SandboxOff)
	jobs := s.jobs(t)
	_, _ = jobs.Start(s.launch(dsl.Line{Script: "true"}))
	for _, id := range []string{"0", "2", "x", ""} {
		if _, err := jobs.Stop(id); err == nil || !strings.Contains(err.Error(), "from 1 to 1") {
			t.Errorf("%q: got %v", id, err)
		}
	}
}
