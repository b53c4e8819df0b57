package test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"indus/engine/boot"
)

func TestTheIntervalIsWilsons(t *testing.T) {
	for _, c := range []struct {
		passed, runs int
		want         string
	}{
		{0, 10, "[0.0000 0.2775]"},
		{5, 10, "[0.2366 0.7634]"},
		{10, 10, "[0.7225 1.0000]"},
		{81, 263, "[0.2553 0.3662]"},
	} {
		if got := fmt.Sprintf("%.4f", wilson(c.passed, c.runs)); got != c.want {
			t.Errorf("%d of %d: got %s, want %s", c.passed, c.runs, got, c.want)
		}
	}
}

func TestResultsArePrintedInOrderAndNoneIsLostToAnInterrupt(t *testing.T) {
	var stdout, stderr strings.Builder
	call := &boot.Call{Stdio: boot.Stdio{Stdout: &stdout, Stderr: &stderr}}
	v := &view{call: call, bar: true, total: 4, waiting: map[int]result{}}
	a, b, d := result{Name: "a", Passed: true}, result{Name: "b"}, result{Name: "d", Passed: true}
	if err := errors.Join(v.show(3, d), v.show(1, b), v.show(0, a)); err != nil {
		t.Fatal(err)
	}
	var exit *boot.Exit
	if err := v.conclude(newReport(false, []result{a, b, d}), true); !errors.As(err, &exit) || exit.Code != boot.ExitInterrupted {
		t.Errorf("got %v, want the exit of an interrupt", err)
	}
	if got := regexp.MustCompile(`--- | \(.*`).ReplaceAllString(stdout.String(), ""); got != "PASS: a\nFAIL: b\nPASS: d\n" {
		t.Errorf("got %q", got)
	}
	if want := "██████████████████░░░░░░ 3/4, 1 failed"; !strings.HasSuffix(stderr.String(), want) {
		t.Errorf("the bar is %q, want %q", stderr.String(), want)
	}
}
