package conductor_test

import (
	"fmt"
	"testing"

	"indus/engine/contract"
)

// BenchmarkWorkflowStep is the whole cost of a step whose model answers at once, its durable record included.
func BenchmarkWorkflowStep(b *testing.B) {
	const steps = 100
	r := newRig(b, fmt.Sprintf("workflow \"wide\" {\n parallel = %d\n step \"s\" {\n for_each = range(%[1]d)\n prompt = \"go\"\n}\n}", steps))
	for b.Loop() {
		c := r.open(contract.SessionOptions{})
		equal(b, "the status", do(c, contract.Run, contract.RunParams{Workflow: "wide"}).Status, contract.StatusDone)
		c.Close()
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
}

// BenchmarkStepAtEntry2000 is the conductor's share of a step late in a long session.
func BenchmarkStepAtEntry2000(b *testing.B) {
	r := newRig(b, "provider \"fake\" {\n model \"one\" { context = 10000000 }\n}", steps(1000)...)
	c := r.open(contract.SessionOptions{})
	c.submit("go", contract.StatusDone)
	for b.Loop() {
		r.requests, r.answers = nil, steps(1)
		c.submit("on", contract.StatusDone)
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*2), "ms/request")
}
