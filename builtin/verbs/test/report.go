package test

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"indus/engine/contract"
)

// result is how one trial went.
type result struct {
	Name     string          `json:"name"`
	Test     string          `json:"test"`
	Agent    string          `json:"agent"`
	Model    string          `json:"model"`
	Round    int             `json:"round"`
	Passed   bool            `json:"passed"`
	Status   contract.Status `json:"status"`
	Failures []string        `json:"failures"`
	Steps    int             `json:"steps"`
	Usage    contract.Usage  `json:"usage"`
	CostUSD  float64         `json:"cost_usd"`
	Priced   bool            `json:"priced"`  // the model has a known price
	Seconds  float64         `json:"seconds"` // of the agent's turn
	Folder   string          `json:"folder,omitempty"`
}

func (r *result) fail(format string, args ...any) {
	r.Failures = append(r.Failures, fmt.Sprintf(format, args...))
}

// report is all that a command found.
type report struct {
	Live    bool     `json:"live"`
	Shard   shard    `json:"shard"`
	Planned int      `json:"planned"` // more than passed and failed after an interrupt
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`
	Skipped []string `json:"skipped"`
	Summary []score  `json:"summary"`
	Runs    []result `json:"runs"`
}

// score is how one agent did on one model. Its last four figures are means over the runs.
type score struct {
	Agent    string     `json:"agent"`
	Model    string     `json:"model"`
	Runs     int        `json:"runs"`
	Passed   int        `json:"passed"`
	Faults   int        `json:"faults"` // runs that a provider or the machine cut short
	PassRate float64    `json:"pass_rate"`
	Interval [2]float64 `json:"interval"`
	Priced   bool       `json:"priced"`
	Steps    float64    `json:"steps"`
	Tokens   float64    `json:"tokens"`
	CostUSD  float64    `json:"cost_usd"`
	Seconds  float64    `json:"seconds"`
}

func newReport(live bool, results []result) report {
	r := report{Live: live, Shard: shard{1, 1}, Skipped: []string{}, Summary: []score{}, Runs: append([]result{}, results...)}
	type pairing struct{ agent, model string }
	groups := map[pairing][]result{}
	for _, run := range results {
		groups[pairing{run.Agent, run.Model}] = append(groups[pairing{run.Agent, run.Model}], run)
	}
	for _, group := range groups {
		score := scoreOf(group)
		r.Summary = append(r.Summary, score)
		r.Passed, r.Failed = r.Passed+score.Passed, r.Failed+score.Runs-score.Passed
	}
	slices.SortFunc(r.Summary, func(a, b score) int {
		return cmp.Or(cmp.Compare(b.PassRate, a.PassRate), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Model, b.Model))
	})
	return r
}

func scoreOf(runs []result) score {
	s := score{Agent: runs[0].Agent, Model: runs[0].Model, Runs: len(runs)}
	for _, run := range runs {
		if run.Passed {
			s.Passed++
		} else if run.Status == contract.StatusFault {
			s.Faults++
		}
		s.Priced = s.Priced || run.Priced
		s.Steps += float64(run.Steps)
		s.Tokens += float64(run.Usage.Total())
		s.CostUSD += run.CostUSD
		s.Seconds += run.Seconds
	}
	n := float64(s.Runs)
	s.PassRate, s.Interval = float64(s.Passed)/n, wilson(s.Passed, s.Runs)
	s.Steps, s.Tokens, s.CostUSD, s.Seconds = s.Steps/n, s.Tokens/n, s.CostUSD/n, s.Seconds/n
	return s
}

// wilson returns the 95% Wilson score interval of a proportion. Unlike the normal
// approximation it stays honest for few runs, and when all or none of them pass.
func wilson(passed, runs int) [2]float64 {
	const z = 1.959964
	k, n := float64(passed), float64(runs)
	centre := (k + z*z/2) / (n + z*z)
	reach := z * math.Sqrt(k*(n-k)/n+z*z/4) / (n + z*z)
	return [2]float64{max(0, centre-reach), min(1, centre+reach)}
}
