package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"indus/dsl"
	"indus/engine/conductor/internal/hooks"
	"indus/engine/conductor/internal/setup"
	"indus/engine/conductor/internal/toolset"
	"indus/engine/contract"
	"indus/engine/insight"
	"indus/engine/text/words"
	"indus/engine/workspace/file"
	"indus/engine/workspace/spill"
)

// attempt is one call on its way through the gate.
type attempt struct {
	toolset.Target
	reply    *reply
	setup    *setup.Setup
	calledAs string // the tool that the model named, which may have forwarded the call
	ledger   *file.Ledger

	// Its place in the reply.
	earlier []*attempt
	last    bool // no other call begins after it
	skipped bool // an earlier one is still running, as a job
	ended   chan struct{}

	// What is learnt on the way.
	use                *contract.Use
	reach              contract.Reach
	folders            []*dsl.Folder        // those that the reach touches
	facts              func() dsl.TurnFacts // nil for a call that is only judged
	decision           dsl.Decision
	hookAsks           string // why a hook wants the user asked, until they have been
	visible            func(path string) bool
	notes              []string // for the model, after the output
	instructed         []string // the folders whose instructions are among the notes
	waited, unfinished bool     // as its Output says

	snapshotting sync.WaitGroup // undo looks for what the call changed while its result is written
}

// announce tells clients of the call.
func (a *attempt) announce() {
	event := contract.Event{Type: contract.EventToolStart, ID: a.Call.ID, Tool: a.Call.Tool, Args: a.Call.Canonical()}
	if a.Tool != nil {
		event.Effect = string(a.Tool.Effect)
	}
	a.setup.Emit(event)
}

// complete takes the call through the gate, and logs its result.
func (a *attempt) complete(ctx context.Context) (contract.Result, error) {
	defer a.snapshotting.Wait()
	var output contract.Output
	err := a.setup.Recovering(func() (err error) {
		output, err = a.pass(ctx)
		return err
	})
	a.waited, a.unfinished = output.Waited, output.Unfinished
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted before it finished")
	}
	if err != nil {
		a.notes = slices.Insert(a.notes, 0, "Error: "+a.conceal(err.Error()))
	}
	if a.last {
		a.awaitEarlier()
		a.note(a.reply.review.findings(ctx))
	}
	return a.record(contract.Result{
		CallID: a.Call.ID, Tool: a.calledAs, OK: err == nil && !output.Failed,
		Output: a.capped(output.Text), Images: output.Images, Diff: output.Diff,
	})
}

// pass is the gate's order.
func (a *attempt) pass(ctx context.Context) (output contract.Output, err error) {
	if a.skipped {
		return output, errors.New("skipped, because an earlier call of this reply is still running as a job. Send it again when that has ended")
	}
	if now, moved := a.reply.gate.folder.follow(a.setup.Workspace); moved {
		a.note(a.setup.Prompt("folder-moved", now))
	}
	if err := cmp.Or(ctx.Err(), a.validate(a.Args)); err != nil {
		return output, err
	}
	a.enterFolders()
	err = a.hooksBefore(ctx)
	if ctx.Err() != nil {
		return output, ctx.Err()
	}
	if err != nil {
		return output, a.deny(err)
	}
	a.facts = a.reply.turn.Facts(ctx)
	verdict, err := a.permit(ctx, a.reach)
	if err != nil {
		a.noteFailing(verdict)
		return output, err
	}
	a.use.Sandbox = a.sandbox(verdict.Sandbox)

	a.reply.review.before(ctx, a)
	output, err = a.run(ctx)
	a.noteSkills()
	if err == nil && !output.Failed {
		a.reply.review.after(a)
		a.noteInstructions()
	}
	return output, err
}

// validate checks arguments, and learns what a call with them would touch, and in which folders' layers.
func (a *attempt) validate(args json.RawMessage) error {
	err := a.findReach(args)
	if err == nil {
		a.folders = a.setup.FoldersOf(a.Tool.Effect, a.reach)
	}
	return err
}

func (a *attempt) findReach(args json.RawMessage) (err error) {
	if a.Tool == nil {
		return setup.Unknown("tool", a.Call.Tool, a.reply.tools.Callable())
	}
	if a.Call.Malformed != "" {
		return fmt.Errorf("the arguments were cut off or were not a JSON object, so nothing ran. Send the call again, whole. They began: %s",
			words.Clip(a.Call.Malformed, 200))
	}
	if a.Tool.Block != nil {
		if bound, err := a.Tool.Block.Bind(args); err == nil {
			args = bound
		} else if !a.Tool.Visiting {
			return err
		}
	} else if coercer, ok := a.Tool.Primitive.(contract.Coercer); ok {
		args = coercer.Coerce(args)
	}
	s, g := a.setup, a.reply.gate
	a.use = &contract.Use{
		ID: a.Call.ID, Block: a.Tool.Block, Args: args, Sent: a.Call.Args, Scope: s.Scope,
		Workspace: s.Workspace, Dirs: s.Dirs, Spill: s.Spill,
		Processes: s.Processes, Jobs: g.jobs, Ledger: a.ledger, Services: s.Services, Caller: a,
	}
	a.use.Scope.Param = args
	a.use.Workspace.Cwd = cmp.Or(a.Dir, g.folder.path())
	a.reach, err = a.Tool.Primitive.Reach(a.use)
	if a.Tool.Visiting {
		a.reach.Private = false // only a rule keeps a visitor from an address
		if a.reach.Script != "" {
			err = nil // it would run the command, whatever our tool makes of the other arguments
		}
	}
	return err
}

// run runs the tool and the hooks that follow it, which undo counts as one change.
func (a *attempt) run(ctx context.Context) (contract.Output, error) {
	a.visible = a.visibleTo(a.reach)
	editsFiles := a.writesFiles() && !a.runsProgram()
	if editsFiles {
		defer a.snapshotting.Go(a.reply.turn.AboutToChange(ctx, a.reach.Paths))
	}
	// A server may change more than its arguments name, such as all that a folder holds.
	if (!editsFiles || a.Tool.Server != "") && a.mayChangeFiles() {
		defer a.snapshotting.Go(a.reply.turn.AboutToChange(ctx, nil))
	}

	output, err := func() (contract.Output, error) {
		if editsFiles {
			a.setup.Writing.Lock()
			defer a.setup.Writing.Unlock()
		}
		return a.Tool.Primitive.Run(ctx, a.use)
	}()
	if editsFiles && err == nil && !output.Failed || a.runsProgram() {
		rules, call := a.underPolicy(a.reach)
		a.reply.turn.Did(rules.Work(call))
	}
	output.Text = a.conceal(output.Text)
	a.hooksAfter(ctx, &output, err)
	return output, err
}

func (a *attempt) writesFiles() bool { return a.Tool.Effect == dsl.Write && len(a.reach.Paths) > 0 }

func (a *attempt) runsProgram() bool { return a.reach.Script != "" || a.reach.Argv != nil }

func (a *attempt) mayChangeFiles() bool {
	if a.Tool.Effect == dsl.Execute {
		return !a.onlyReads() || hooks.Any(a.setup, hooks.ToolAfter, a.folders...)
	}
	return a.Tool.Effect == dsl.Write || a.Tool.Server != "" && a.Tool.Effect != dsl.Read
}

// capped joins the output and the notes, each cut to the size of a result.
func (a *attempt) capped(output string) string {
	text := spill.Cap(a.setup.Spill, a.Call.ID, output)
	if notes := strings.Join(a.notes, "\n\n"); notes != "" {
		text = strings.TrimLeft(strings.TrimRight(text, "\n")+"\n\n", "\n") + spill.Cap(a.setup.Spill, a.Call.ID+"-notes", notes)
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// record logs a result with what the model learns from it, and tells clients.
func (a *attempt) record(result contract.Result) (contract.Result, error) {
	message := contract.Message{Role: contract.RoleTool, Parts: []contract.Part{{Type: contract.PartResult, Result: &result}}}
	entries := []contract.Entry{{Message: &message, Seen: a.ledger.Added(), Instructed: a.instructed}}
	err := a.reply.gate.conversation.Record(entries, func() {
		a.snapshotting.Wait()
		// The log's own copy, so that a client which keeps the output holds no second one.
		result = *entries[0].Message.Parts[0].Result
		a.setup.Emit(contract.Event{
			Type: contract.EventToolEnd, ID: result.CallID, Tool: a.Call.Tool,
			OK: result.OK, Output: result.Output, Diff: result.Diff, Decision: string(a.decision),
		})
	})
	return result, err
}

// redactor is for the words of a tool that may have been given a secret: a declared tool, or
// a server's. A built-in gets none, and must show a file exactly for it to be edited.
func (a *attempt) redactor() *insight.Redactor {
	if a.Tool == nil || a.Tool.Block != nil && a.Tool.Block.Builtin != "" {
		return nil
	}
	return a.setup.Redactor
}

func (a *attempt) conceal(text string) string { return a.redactor().Known(text) }

func (a *attempt) note(text string) {
	if text != "" {
		a.notes = append(a.notes, text)
	}
}
