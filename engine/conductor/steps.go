package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/conductor/internal/program"
	"indus/engine/conductor/internal/setup"
	"indus/engine/contract"
	"indus/engine/text/words"
	"indus/engine/transcript"
	"indus/engine/workflow"
)

// mostAnswers is for a step whose answer does not fit its output type, or is none of its options.
const mostAnswers = 3

// stepRunner does the steps of one run of a workflow, each in a conversation of its own.
type stepRunner struct {
	turn         *turn
	conversation *conversation // the session's, or that of the step which runs this workflow
	trees        *stepTrees
	earlier      []contract.Entry // what the run had logged before it was resumed
	within       string           // if the workflow runs in a worktree, what the IDs of its jobs begin with
}

var _ workflow.Executor = (*stepRunner)(nil)

func (r *stepRunner) Emit(event contract.Event) { r.conversation.root().emit(event) }

func (r *stepRunner) Save(record contract.StepRecord) error {
	return r.conversation.root().Append(contract.Entry{Step: &record})
}

func (r *stepRunner) Afford(attempts int) error {
	return r.turn.account.Check(r.conversation.Setup(), attempts)
}

func (r *stepRunner) Do(ctx context.Context, job workflow.Job) (record contract.StepRecord, err error) {
	switch step := job.Step; {
	case step.Value.Set():
		record.Result, err = step.Value.Answer(job.Scope)
	case step.Fail.Set():
		reason, err := step.Fail.Text(job.Scope)
		return record, cmp.Or(err, errors.New(cmp.Or(strings.TrimSpace(reason), "it failed")))
	case step.Ask.Set():
		record, err = r.ask(ctx, job)
	case step.Merge.Set():
		record, err = r.merge(ctx, job)
	case job.Place != dsl.Place{}:
		record, err = r.workInTree(ctx, job)
	default:
		record.Result, err = r.work(ctx, job, r.conversation.Workspace, nil)
	}
	if err == nil && job.Step.Typed() && !job.Step.Prompt.Set() { // an agent's answer has been checked
		record.Result.Output, err = job.Step.ParseOutput(record.Result.Text)
	}
	return record, err
}

// work runs a job's agent, program or workflow. unchecked are the files that an earlier try at it changed.
func (r *stepRunner) work(ctx context.Context, job workflow.Job, workspace contract.Workspace, unchecked []string) (result dsl.StepResult, err error) {
	child, err := r.open(ctx, job, workspace)
	if err != nil {
		return result, err
	}
	switch {
	case job.Step.Exec.Set():
		result, err = r.execute(ctx, job, child)
	case job.Step.Workflow != "":
		result, err = r.nest(ctx, job, child)
	default:
		if child.Setup().TightestMode().Write != dsl.Deny {
			child.undo.Unchecked = unchecked
		}
		result, err = r.converse(ctx, job, child)
	}
	result.CostUSD += r.costBeforeResume(job)
	return result, err
}

func (r *stepRunner) open(ctx context.Context, job workflow.Job, workspace contract.Workspace) (*conversation, error) {
	model, err := job.Step.Model.Text(job.Scope)
	if err != nil {
		return nil, err
	}
	c := r.conversation
	if job.Step.Workflow != "" { // its steps fall back on the same model as this one's do
		model = c.Setup().Model.Name
	}
	return openChild(ctx, origin{parent: c, call: job.ID, step: true, model: model}, cmp.Or(job.Step.Agent, c.Setup().Agent.Name), workspace)
}

// perform runs work that is no agent's as the one turn of a step's conversation, and returns its cost and its changes.
func (r *stepRunner) perform(ctx context.Context, child *conversation, work work) (result dsl.StepResult, err error) {
	outcome := child.runTurn(ctx, r.turn, work)
	result.CostUSD = outcome.CostUSD
	result.Diff, err = r.conversation.undo.Adopt(ctx, r.conversation.Setup(), child.undo)
	if outcome.Status != contract.StatusDone {
		return result, &contract.Stop{Status: outcome.Status, Reason: outcome.Error}
	}
	return result, err
}

// converse has an agent answer a job's prompt, and again while the answer does not fit the step's output.
func (r *stepRunner) converse(ctx context.Context, job workflow.Job, child *conversation) (result dsl.StepResult, err error) {
	s := r.conversation.Setup()
	child.announce()
	input := contract.Text(job.Prompt)
	if job.Step.Typed() {
		input = append(input, contract.Added(s.Prompt("step-output", string(job.Step.OutputSchema()))))
	}
	var outcome contract.Outcome
	for answers := 1; ; answers++ {
		outcome = child.runTurn(ctx, r.turn, func(ctx context.Context, t *turn) error {
			t.mayHaveChanged.Store(len(child.undo.Unchecked) > 0)
			return t.take(ctx, input)
		})
		child.undo.Unchecked = nil
		result.Text = outcome.Text
		result.CostUSD += outcome.CostUSD
		if outcome.Status != contract.StatusDone {
			err = &contract.Stop{Status: outcome.Status, Reason: cmp.Or(outcome.Error, string(outcome.Status))}
			break
		}
		if result.Output, err = job.Step.ParseOutput(outcome.Text); err == nil || answers == mostAnswers {
			break
		}
		input = contract.Input{contract.Added(s.Prompt("step-output-wrong", err.Error()))}
	}
	var diffErr error
	result.Diff, diffErr = r.conversation.undo.Adopt(ctx, s, child.undo)
	return result, errors.Join(err, diffErr, child.dismiss(outcome))
}

// execute runs a job's program. Its answer is what it prints on stdout.
func (r *stepRunner) execute(ctx context.Context, job workflow.Job, child *conversation) (result dsl.StepResult, err error) {
	defer child.close()
	s, scope := child.Setup(), job.Scope
	scope.Workspace = s.Scope.Workspace
	launch, err := child.prepareConfined(job.Step.Exec, scope)
	if err != nil {
		return result, err
	}
	var stdout program.Head
	launch.Stdout = &stdout
	result, err = r.perform(ctx, child, func(ctx context.Context, t *turn) error {
		t.watchChanges()
		defer t.AboutToChange(ctx, nil)()
		if output, ok := program.Capture(ctx, s, launch, "step-"+child.ID); !ok {
			return errors.New(words.LastLines(output, 20))
		}
		return nil
	})
	result.Text = strings.ToValidUTF8(strings.TrimRight(s.Redactor.Known(stdout.Text()), "\r\n"), "\uFFFD")
	if job.Step.GuardDiff {
		var withheld []string
		if result.Text, withheld = child.gate.GuardDiff(result.Text); withheld != nil {
			r.conversation.root().Warn("%s", words.Withheld(withheld))
		}
	}
	return result, err
}

// nest runs another workflow, under its own budget as well as this one's.
func (r *stepRunner) nest(ctx context.Context, job workflow.Job, child *conversation) (result dsl.StepResult, err error) {
	defer child.close()
	s, scope := child.Setup(), r.conversation.root().Setup().Scope
	scope.Workspace = s.Scope.Workspace
	block, err := setup.Find("workflow", job.Step.Workflow, s.Program.Workflows)
	if err != nil {
		return result, err
	}
	args, err := job.Step.Arguments(job.Scope)
	if err == nil {
		scope.Param, err = block.BindObject(args)
	}
	if err != nil {
		return result, fmt.Errorf("workflow %s: %w", block.Name, err)
	}

	inner := *r
	if job.Place != (dsl.Place{}) {
		inner.within = job.Prefix()
	}
	var report workflow.Report
	result, err = r.perform(ctx, child, func(ctx context.Context, t *turn) error {
		ctx, release := t.account.Allow(ctx, block.Budget, r.spentBeforeResume(job.Prefix()))
		defer release()
		inner.turn, inner.conversation = t, child
		report = job.Run(ctx, block, scope, &inner)
		if report.Err != nil {
			return fmt.Errorf("workflow %s did not finish:\n%w", block.Name, report.Err)
		}
		return nil
	})
	if err == nil {
		result.Text, result.Output = report.Answer.Text, report.Answer.Output
	}
	return result, err
}

// triedBefore reports whether an earlier attempt, or the run before it was resumed, had begun a job.
func (r *stepRunner) triedBefore(job workflow.Job) bool {
	return job.Scope.Repetition.Attempt > 1 || len(r.spentBeforeResume(job.ID)) > 0
}

// costBeforeResume is what a job that is not repeated had spent when it was cut short.
func (r *stepRunner) costBeforeResume(job workflow.Job) (cost float64) {
	if job.Step.Until.Set() {
		return 0 // the log does not say which attempt a request was of
	}
	for _, spend := range slices.Concat(r.spentBeforeResume(job.ID), r.spentBeforeResume(job.Prefix())) {
		cost += spend.CostUSD
	}
	return cost
}

// spentBeforeResume returns what a job, or all those under a prefix, had spent with their subagents.
func (r *stepRunner) spentBeforeResume(id string) []contract.Spend {
	var entries []contract.Entry
	calls := map[string]bool{} // those of the conversations found so far, any of which may have begun another
	for _, entry := range r.earlier {
		sub := entry.Subagent
		if sub == nil || !calls[sub.Call] && sub.Call != id && (!strings.HasSuffix(id, "/") || !strings.HasPrefix(sub.Call, id)) {
			continue
		}
		entries = append(entries, entry)
		if message := sub.Entry.Message; message != nil {
			for _, call := range message.Calls() {
				calls[call.ID] = true
			}
		}
	}
	return transcript.Spending(entries)
}
