//go:build unix

package doctor

import (
	"bufio"
	"fmt"
	"io"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"indus/engine/boot"
)

func statuses(findings []Finding) (all []Status) {
	for _, finding := range findings {
		all = append(all, finding.Status)
	}
	return all
}

func TestTerminalIsAskedAndThenRestored(t *testing.T) {
	t.Setenv("TERM", "xterm-256color")
	t.Setenv("COLORTERM", "truecolor")
	t.Setenv("NO_COLOR", "")
	for answers, want := range map[string]string{
		"\x1b[12;2R\x1b[?0u\x1b[?2004;2$y\x1b[?1006;2$y\x1b[?2026;2$y\x1b[?62;c": "[note ok ok ok ok ok ok]",
		"\x1b[2;4R\x1b[?2004;1$y\x1b[?2026;0$y\x1b[?1;2c":                        "[note ok gap note ok note note]",
	} {
		emulator, tty, err := pty.Open()
		if err != nil {
			t.Skip("no pseudo-terminal:", err)
		}
		defer emulator.Close()
		defer tty.Close()
		go func() {
			_, _ = bufio.NewReader(emulator).ReadString('c')
			_, _ = io.WriteString(emulator, answers)
		}()

		before, _ := term.GetState(int(tty.Fd()))
		findings := terminal(t.Context(), Patient{Call: &boot.Call{Stdio: boot.Stdio{Stdin: tty, Stderr: tty}}})
		if got := fmt.Sprint(statuses(findings)); got != want {
			t.Errorf("%q: got %v", answers, findings)
		}
		if after, _ := term.GetState(int(tty.Fd())); *after != *before {
			t.Error("the terminal was left in another mode")
		}
	}
}
