package shell

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"indus/dsl"
	"indus/engine/ansi"
	"indus/engine/contract"
	"indus/engine/spill"
)

// Execute runs a program for a tool, in the call's sandbox. It streams the output
// to clients, and returns it shortened, with how the program ended.
func Execute(ctx context.Context, use *contract.Use, line dsl.Line) (contract.Output, error) {
	kept := spill.New(use.Spill, use.Block.Name)
	defer kept.Close()
	both := use.Caller.Conceal(io.MultiWriter(kept, &progress{caller: use.Caller}))
	exit, err := use.Processes.Run(ctx, contract.Launch{Line: line, Sandbox: use.Sandbox, Stdout: both, Stderr: both})
	if both.Close(); err != nil {
		return contract.Output{}, err
	}

	text := readable(kept.Text())
	if ctx.Err() != nil {
		return contract.Output{Text: text, Failed: true}, ctx.Err()
	}
	var ending string
	switch {
	case exit.TimedOut:
		ending = fmt.Sprintf("[timed out after %s, and was stopped]", line.Timeout)
	case exit.Code < 0:
		ending = "[ended by a signal]"
	case exit.Code > 0:
		ending = fmt.Sprintf("[exit code %d]", exit.Code)
	case text == "":
		text = "[no output]"
	}
	failed := ending != ""
	return contract.Output{Text: withNotes(text, ending, explainBlock(use, text, failed)), Failed: failed}, nil
}

// readable drops terminal codes, and all but the last state of a line that was redrawn.
func readable(output string) string {
	var text strings.Builder
	for line := range strings.Lines(output) {
		redrawn := strings.LastIndexByte(strings.TrimRight(line, "\r\n"), '\r')
		text.WriteString(line[redrawn+1:])
	}
	return ansi.Clean(text.String())
}

func withNotes(text string, notes ...string) string {
	for _, note := range slices.DeleteFunc(notes, func(note string) bool { return note == "" }) {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += note
	}
	return text
}

// progress passes output on to clients, in whole characters, until there has been a lot.
type progress struct {
	caller  contract.Caller
	sent    int
	partial []byte
}

func (p *progress) Write(data []byte) (int, error) {
	const most = 1 << 20
	if p.sent >= most {
		return len(data), nil
	}
	pending := append(p.partial, data...)
	whole := len(pending)
	for start := max(0, whole-utf8.UTFMax+1); start < whole; start++ {
		if !utf8.FullRune(pending[start:]) {
			whole = start
		}
	}
	if whole > 0 {
		p.caller.Progress(string(pending[:whole]))
	}
	p.sent += whole
	p.partial = append(pending[:0], pending[whole:]...)
	return len(data), nil
}
