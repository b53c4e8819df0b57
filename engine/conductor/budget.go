package conductor

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/words"
)

// warnAt is the share of a budget at which the user is told.
const warnAt = 0.8

// meter is what a conversation and its subagents have used since it was opened.
type meter struct {
	mu      sync.Mutex
	used    dsl.Budget
	running time.Time // when the running turn began; time spent waiting for input is free
}

func (m *meter) start(now time.Time) time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running = now
	return m.used.Time
}

func (m *meter) pause(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used.Time += now.Sub(m.running)
	m.running = time.Time{}
}

func (m *meter) add(spend contract.Spend) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used.USD += spend.CostUSD
	m.used.Tokens += spend.Usage.Total()
}

func (m *meter) read(now time.Time) dsl.Budget {
	m.mu.Lock()
	defer m.mu.Unlock()
	used := m.used
	if !m.running.IsZero() {
		used.Time += now.Sub(m.running)
	}
	return used
}

// budget is the tightest of the limits that are set on this conversation.
func (c *conversation) budget() dsl.Budget {
	setup := c.setup.Load()
	budget := setup.agent.Budget
	if c.parent == nil {
		settings := setup.Program.Settings.Budget
		budget.USD = tighter(budget.USD, tighter(settings.USD, c.session.options.BudgetUSD))
		budget.Tokens = tighter(budget.Tokens, settings.Tokens)
		budget.Time = tighter(budget.Time, settings.Time)
	}
	return budget
}

// tighter returns the lower of two limits, of which zero means none.
func tighter[T int | float64 | time.Duration](a, b T) T {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// charge counts a request against this conversation and its callers, and tells clients.
func (c *conversation) charge(spend contract.Spend, window *contract.Context) {
	for _, payer := range c.lineage() {
		payer.meter.add(spend)
	}
	c.emit(contract.Event{Type: contract.EventUsage, Model: spend.Model, Usage: &spend.Usage, CostUSD: spend.CostUSD, Context: window})
}

// withinLimits is checked before each request.
func (t *turn) withinLimits(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	setup := t.setup.Load()
	most := cmp.Or(t.session.options.MaxSteps, setup.agent.MaxSteps)
	if t.parent != nil {
		most = tighter(most, setup.agent.MaxSteps) // the flag binds a subagent too, but gives it no more
	}
	if most > 0 && t.steps >= most {
		return limit("stopped at the limit of %s; raise max_steps or --max-steps to allow more", words.Count(most, "step"))
	}
	for payer := t; payer != nil; payer = payer.caller {
		payer.tally.Lock()
		spent := dsl.Budget{USD: payer.before.USD + payer.cost, Tokens: payer.before.Tokens + payer.usage.Total()}
		payer.tally.Unlock()
		err := cmp.Or(payer.within(payer.budget(), payer.meter.read(time.Now()), setup.model), payer.within(payer.allowance, spent, setup.model))
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *conversation) within(budget, used dsl.Budget, model contract.ModelInfo) error {
	if budget == (dsl.Budget{}) {
		return nil
	}
	if budget.USD > 0 && model.Price == nil && c.session.root.Load().first("unpriced "+model.Name) {
		c.warn("%s has no price, so the budget of $%g cannot stop it. Give its model block a price, or set a budget in tokens.", model.Name, budget.USD)
	}
	for _, gauge := range []struct {
		name       string
		used, most float64
	}{
		{fmt.Sprintf("budget of $%g", budget.USD), used.USD, budget.USD},
		{fmt.Sprintf("budget of %d tokens", budget.Tokens), float64(used.Tokens), float64(budget.Tokens)},
		{fmt.Sprintf("time budget of %s", budget.Time), used.Time.Seconds(), budget.Time.Seconds()},
	} {
		switch {
		case gauge.most == 0:
		case gauge.used >= gauge.most:
			return limit("the %s is spent", gauge.name)
		case gauge.used >= warnAt*gauge.most && c.first(gauge.name):
			c.warn("%.0f%% of the %s is spent.", 100*gauge.used/gauge.most, gauge.name)
		}
	}
	return nil
}
