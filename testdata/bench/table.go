package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// measure is one kind of run. Each sample of it has a figure for each row.
type measure struct {
	name   string
	runs   int
	sample func(context.Context, *agent) ([]float64, error)
	rows   []row
}

type row struct {
	label    string
	decimals int
	ratio    bool // whether a peer's figure is also given as a multiple of indus's
}

var measures = []measure{
	{"large", 3, measureLarge, []row{{"large repository: overhead per step, ms", 1, true}, {"large repository: CPU of the run, ms", 0, true}}},
	{"start", 9, measureStart, []row{{"start to first request, ms", 1, true}, {"first request, bytes", 0, true}}},
	{"steps", 3, measureSteps, []row{{"overhead per shell step, ms", 1, true}, {fmt.Sprint("prefix-stable steps of ", steps), 0, false}}},
	{"stream", 5, measureStream, []row{{fmt.Sprint("CPU for ", chunks, " chunks, ms"), 0, true}}},
	{"console", 3, measureConsole, []row{{"start to typed echo, ms", 1, true}, {"idle memory, MB", 1, true}, {"of which its own, MB", 1, true}, {"idle CPU, % of a core", 1, false}}},
	{"size", 1, measureSize, []row{{"installed size, MB", 1, true}}},
}

const patience = 2 * time.Minute // for one sample

// compare prints a Markdown table with a column for each agent. Its error accounts for every empty cell.
func compare(ctx context.Context, out io.Writer, scratch string, agents []*agent, measures []measure) error {
	if err := adoptOrphans(); err != nil {
		return err
	}
	model := new(model)
	server := httptest.NewServer(model)
	defer server.Close()

	heads, rules := []string{""}, []string{"---"}
	for _, agent := range agents {
		if err := agent.settle(scratch, model, server.URL); err != nil {
			return err
		}
		version, err := agent.warmUp(ctx)
		if err != nil {
			return fmt.Errorf("%s does not run: %w", agent.Name, err)
		}
		heads, rules = append(heads, agent.Name+" "+version), append(rules, "--:")
	}

	table := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	line := func(cells []string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line(heads)
	line(rules)
	var problems error
	for _, measure := range measures {
		samples, err := measure.take(ctx, agents)
		problems = errors.Join(problems, err)
		for index, row := range measure.rows {
			line(row.cells(samples[index]))
		}
	}
	return errors.Join(table.Flush(), problems)
}

// warmUp lets the agent fill its caches, and returns its version.
func (a *agent) warmUp(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := a.play(ctx, a.settings.Oneshot, farewell); err != nil {
		return "", err
	}
	run, err := a.run(ctx, "--version")
	return regexp.MustCompile(`\S*\d\S*`).FindString(run.output), err
}

// take returns samples by row and then by agent, and none for an agent that failed any run.
// The agents alternate, so that a busy moment does not fall on just one.
func (m measure) take(ctx context.Context, agents []*agent) ([][][]float64, error) {
	samples := make([][][]float64, len(m.rows))
	for row := range samples {
		samples[row] = make([][]float64, len(agents))
	}
	problems := make([]error, len(agents))
	for range m.runs {
		for column, agent := range agents {
			if problems[column] != nil {
				continue
			}
			ctx, cancel := context.WithTimeout(ctx, patience)
			figures, err := m.sample(ctx, agent)
			cancel()
			for row := range samples {
				if err != nil {
					samples[row][column], problems[column] = nil, fmt.Errorf("%s, %s: %w", agent.Name, m.name, err)
				} else {
					samples[row][column] = append(samples[row][column], figures[row])
				}
			}
		}
	}
	return samples, errors.Join(problems...)
}

func (r row) cells(byAgent [][]float64) []string {
	cells := []string{r.label}
	for column, samples := range byAgent {
		cell := "not measured"
		if samples != nil {
			cell = fmt.Sprintf("%.*f", r.decimals, median(samples))
			if r.ratio && column > 0 && byAgent[0] != nil {
				cell += fmt.Sprintf(" (%.1fx)", median(samples)/median(byAgent[0]))
			}
		}
		cells = append(cells, cell)
	}
	return cells
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func milliseconds(duration time.Duration) float64 { return duration.Seconds() * 1000 }
