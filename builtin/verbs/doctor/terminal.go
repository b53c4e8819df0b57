package doctor

import (
	"bufio"
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"indus/engine/boot"
)

// questions print a half block and ask where that left the cursor; then about
// key reports and three modes; and last what every terminal answers, its identity.
const questions = "\r▀\x1b[6n\r\x1b[K" + "\x1b[?u" + "\x1b[?2004$p\x1b[?1006$p\x1b[?2026$p" + "\x1b[c"

func terminal(ctx context.Context, patient Patient) []Finding {
	name := os.Getenv("TERM")
	if !boot.Terminal(patient.Stdin) || !boot.Terminal(patient.Stderr) {
		return []Finding{found(Note, "this is not a terminal")}
	}
	if name == "dumb" {
		return []Finding{found(Gap, "TERM is dumb, so the console is plain")}
	}
	input, output := patient.Stdin.(*os.File), patient.Stderr.(*os.File)
	width, height, _ := term.GetSize(int(output.Fd()))
	findings := []Finding{found(Note, "%s, %d by %d", name, width, height), colours(os.Getenv)}

	state, err := term.MakeRaw(int(input.Fd()))
	if err != nil {
		return append(findings, found(Fail, "it cannot be put in raw mode: %v", err))
	}
	defer func() { _ = term.Restore(int(input.Fd()), state) }()
	_, _ = io.WriteString(output, questions)
	answered := make(chan string, 1)
	go func() {
		answers, _ := bufio.NewReader(input).ReadString('c')
		answered <- answers
	}()
	select {
	case answers := <-answered:
		return append(findings, features(answers)...)
	case <-time.After(2 * time.Second):
	case <-ctx.Done():
	}
	return append(findings, found(Gap, "it answers no questions about itself"))
}

// colours goes by the environment, as the console does.
func colours(getenv func(string) string) Finding {
	switch {
	case getenv("NO_COLOR") != "":
		return found(Note, "no colour, as NO_COLOR is set")
	case getenv("COLORTERM") == "truecolor" || getenv("COLORTERM") == "24bit" || strings.HasSuffix(getenv("TERM"), "-direct"):
		return found(OK, "true colour")
	default:
		return found(Note, "COLORTERM does not announce true colour, so the nearest of the terminal's palette may stand in")
	}
}

// features reads a terminal's answers to the questions.
func features(answers string) []Finding {
	says := func(prefix, suffix string) bool {
		return slices.ContainsFunc(strings.Split(answers, "\x1b["), func(answer string) bool {
			return strings.HasPrefix(answer, prefix) && strings.HasSuffix(answer, suffix)
		})
	}
	// A mode is reported as set or reset; an unknown one as 0, or not at all.
	knows := func(mode string) bool { return says("?"+mode+";", "1$y") || says("?"+mode+";", "2$y") }
	either := func(has bool, with string, lack Status, without string) Finding {
		if has {
			return Finding{OK, with}
		}
		return Finding{lack, without}
	}
	return []Finding{
		either(says("", ";2R"), "half blocks, which the office is drawn in", Gap, "a half block is not one cell wide: set the terminal to UTF-8"),
		either(says("?", "u"), "Shift+Enter is told from Enter", Note, "no kitty key reports: if Shift+Enter sends, Ctrl+J makes a new line"),
		either(knows("2004"), "bracketed paste", Note, "bracketed paste is not reported"),
		either(knows("1006"), "the mouse", Note, "the mouse is not reported"),
		either(knows("2026"), "synchronised output", Note, "synchronised output is not reported: a redraw may flicker"),
	}
}
