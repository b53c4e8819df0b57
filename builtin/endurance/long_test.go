package endurance

import (
	"strings"
	"testing"
)

func TestATurnOf500StepsInASmallWindowKeepsItsFirstInstruction(t *testing.T) {
	const instruction = "Count up, and never touch vendor/."
	rig := newRig(t, 16_000, func(step int, request chat) reply {
		if !mentions(request, instruction) {
			t.Errorf("request %d has lost the instruction", step)
		}
		if step > 500 {
			return saying("Counted.")
		}
		return saying(strings.Repeat("Still counting. ", 12), call("bash", `{"command":"seq %d %d"}`, step*1000, step*1000+150))
	})
	command := rig.indus("-p", instruction)
	command.Stderr = t.Output()
	output, err := command.Output()
	steps, summaries := rig.counts()
	if err != nil || string(output) != "Counted.\n" || steps != 501 || summaries < 3 {
		t.Fatalf("after %d requests and %d summaries: %q, %v", steps, summaries, output, err)
	}

	whole, err := rig.indus("export").Output()
	if count := strings.Count(string(whole), "**bash** seq"); err != nil || count != 500 || !strings.Contains(string(whole), "\n1149\n1150\n") {
		t.Errorf("the log holds %d calls, or has lost the first one's output (%v)", count, err)
	}
	t.Logf("%d summaries", summaries)
}
