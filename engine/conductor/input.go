package conductor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/file"
	"indus/engine/picture"
)

// checkInput refuses what no turn could be made from.
func checkInput(input contract.Input) error {
	var content bool
	for _, part := range input {
		if part.Type != contract.PartText && part.Type != contract.PartImage && part.Type != contract.PartFile {
			return badParams(fmt.Errorf("a part of an input is text, image or file, not %q", part.Type))
		}
		content = content || strings.TrimSpace(part.Text) != "" || len(part.Data) > 0
	}
	if !content {
		return badParams(errors.New("the input is empty"))
	}
	return nil
}

// compose makes the message for an input: its command expanded, its files
// attached, and what hooks add. A subagent's input is a model's text, and stays as it is.
func (t *turn) compose(ctx context.Context, input contract.Input, opensTurn bool) (contract.Message, error) {
	message := contract.Message{Role: contract.RoleUser}
	if t.parent != nil {
		message.Parts = input
		return message, nil
	}
	hooked, err := t.inputHooks(ctx, typed(input), opensTurn)
	if err != nil {
		return message, err
	}
	if input, err = t.expand(input); err != nil {
		return message, err
	}

	var attached []contract.Part
	for _, part := range input {
		switch part.Type {
		case contract.PartImage:
			image, err := picture.Fit(part.Data)
			if err != nil {
				return message, fmt.Errorf("the image in the input: %w", err)
			}
			message.Parts = append(message.Parts, contract.Part{Type: contract.PartImage, Image: image})
		case contract.PartFile:
			parts, err := t.attach(ctx, part.Text, true)
			if err != nil {
				return message, fmt.Errorf("attaching %s: %w", part.Text, err)
			}
			attached = append(attached, parts...)
		default:
			if strings.TrimSpace(part.Text) == "" {
				continue
			}
			message.Parts = append(message.Parts, contract.Part{Type: contract.PartText, Text: strings.ToValidUTF8(part.Text, "\uFFFD"), Added: part.Added})
			if !part.Added {
				attached = append(attached, t.attachMentions(ctx, part.Text)...)
			}
		}
	}
	if t.greeting != "" {
		attached, t.greeting = append(attached, added(t.greeting)), ""
	}
	message.Parts = slices.Concat(message.Parts, attached, hooked)
	if len(message.Parts) == 0 {
		return message, errors.New("the input is empty")
	}
	return message, nil
}

func (t *turn) inputHooks(ctx context.Context, text string, opensTurn bool) ([]contract.Part, error) {
	if !t.greeted {
		answer, err := t.runHooks(ctx, dsl.HookEvent{Name: hookSessionStart})
		if err != nil {
			return nil, err
		}
		t.greeted, t.greeting = true, answer.Context
	}
	events := []string{hookInputSubmit}
	if opensTurn {
		events = append(events, hookTurnStart)
	}
	var parts []contract.Part
	for _, name := range events {
		answer, err := t.runHooks(ctx, dsl.HookEvent{Name: name, Text: text})
		if err != nil {
			return nil, err
		}
		if answer.Context != "" {
			parts = append(parts, added(answer.Context))
		}
	}
	return parts, nil
}

// attachMentions attaches each file that text names as @path. Any other @word is just a word.
func (t *turn) attachMentions(ctx context.Context, text string) []contract.Part {
	var parts []contract.Part
	seen := map[string]bool{}
	for _, mention := range mentionsIn(text) {
		for _, path := range []string{mention, strings.TrimRight(mention, `.,;:!?)'"`)} {
			if seen[path] || !t.isFile(path) {
				continue
			}
			seen[path] = true
			attached, err := t.attach(ctx, path, false)
			if err != nil {
				t.warn("%s was not attached: %v", path, err)
			}
			parts = append(parts, attached...)
			break
		}
	}
	return parts
}

// mentionsIn returns the words that begin with "@". Double quotes let one hold spaces.
func mentionsIn(text string) []string {
	var mentions []string
	for {
		before, rest, found := strings.Cut(text, "@")
		if !found {
			return mentions
		}
		text = rest
		if before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\r\n(") {
			continue
		}
		end := unicode.IsSpace
		if quoted, ok := strings.CutPrefix(rest, `"`); ok {
			rest, end = quoted, func(r rune) bool { return r == '"' || r == '\n' }
		}
		if i := strings.IndexFunc(rest, end); i >= 0 {
			rest = rest[:i]
		}
		mentions = append(mentions, rest)
	}
}

func (c *conversation) isFile(path string) bool {
	info, err := os.Stat(c.absolute(path))
	return err == nil && info.Mode().IsRegular()
}

// absolute resolves a path as the user typed it.
func (c *conversation) absolute(path string) string {
	return file.Absolute(path, c.workspace.Cwd, c.setup.Load().Dirs.Home)
}

// attach reads a file as the model's own read would, under the same rules. A file that
// a client gave outright is not asked about just for being outside the workspace; a
// mention is, as it may come from a repository's command or from pasted text.
func (t *turn) attach(ctx context.Context, path string, outright bool) ([]contract.Part, error) {
	setup := t.setup.Load()
	name := setup.Registry.Reader
	args, err := json.Marshal(struct {
		Path string `json:"path"`
	}{path})
	if err != nil {
		return nil, err
	}
	a := &attempt{
		turn: t, deck: &deck{scope: setup.scope()}, call: &contract.Call{ID: "attachment", Tool: name, Args: args},
		tool: &tool{name: name, effect: dsl.Read, primitive: setup.Registry.Tools[name]},
	}
	if err := a.validate(args); err != nil {
		return nil, err
	}
	if verdict := a.judge(a.reach); !outright || verdict.Decision != dsl.Ask || verdict.Rule != nil {
		if _, err := a.permit(ctx, a.reach); err != nil {
			return nil, err
		}
	}
	a.visible = func(string) bool { return true } // it was judged as a whole
	output, err := a.tool.primitive.Run(ctx, a.use)
	if err != nil {
		return nil, err
	}
	parts := []contract.Part{added(t.prompt("attachment", path, output.Text))}
	for _, image := range output.Images {
		parts = append(parts, contract.Part{Type: contract.PartImage, Image: image})
	}
	return parts, nil
}
