package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const (
	letter   = "ŋ" // one cell wide, and on no agent's first screen
	settling = 3 * time.Second
	idling   = 5 * time.Second
)

var terminalQuery = regexp.MustCompile(`\x1b(\[[>?]?\d*[cnqt]|\]1[01];\?)`)

// terminalAnswers spare an agent the wait for a terminal that says nothing.
var terminalAnswers = map[string]string{
	"[c": "[?62;22c", "[0c": "[?62;22c", "[>c": "[>41;390;0c", "[>0c": "[>41;390;0c",
	"[>q": "P>|XTerm(390)\x1b\\", "[>0q": "P>|XTerm(390)\x1b\\",
	"[5n": "[0n", "[6n": "[1;1R", "[?6n": "[?1;1R",
	"[14t": "[4;800;1200t", "[16t": "[6;20;10t", "[18t": "[8;40;120t",
	"]10;?": "]10;rgb:ffff/ffff/ffff\a", "]11;?": "]11;rgb:0000/0000/0000\a",
}

// terminal is a pseudo-terminal that answers queries and does not itself echo.
type terminal struct {
	outer, inner *os.File
	echoed       chan time.Time // when the letter was first drawn
}

func openTerminal() (*terminal, error) {
	outer, inner, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &terminal{outer, inner, make(chan time.Time, 1)}
	go t.read()
	modes := t.modes()
	modes.Lflag &^= unix.ECHO
	if err := unix.IoctlSetTermios(int(inner.Fd()), unix.TCSETS, modes); err != nil {
		return nil, err
	}
	return t, pty.Setsize(inner, &pty.Winsize{Rows: 40, Cols: 120, X: 1200, Y: 800})
}

func (t *terminal) modes() *unix.Termios {
	modes, _ := unix.IoctlGetTermios(int(t.inner.Fd()), unix.TCGETS)
	return modes
}

// read ends when nobody has the inner side open.
func (t *terminal) read() {
	defer t.outer.Close()
	var unanswered []byte
	for buffer, seen := make([]byte, 1<<16), false; ; {
		count, err := t.outer.Read(buffer)
		if err != nil {
			return
		}
		unanswered = append(unanswered, buffer[:count]...)
		if !seen && bytes.Contains(unanswered, []byte(letter)) {
			t.echoed <- time.Now()
			seen = true
		}
		for at := terminalQuery.FindIndex(unanswered); at != nil; at = terminalQuery.FindIndex(unanswered) {
			if answer, known := terminalAnswers[string(unanswered[at[0]+1:at[1]])]; known {
				t.press("\x1b" + answer)
			}
			unanswered = unanswered[at[1]:]
		}
		unanswered = unanswered[max(0, len(unanswered)-16):] // enough for a query that was cut in two
	}
}

func (t *terminal) press(keys string) { _, _ = t.outer.WriteString(keys) }

// typeUntilEchoed starts as soon as the agent reads single keys, and repeats because some drop the first.
func (t *terminal) typeUntilEchoed(ctx context.Context) (time.Time, error) {
	for typed := (time.Time{}); ; {
		if t.modes().Lflag&unix.ICANON == 0 && time.Since(typed) > 25*time.Millisecond {
			t.press(letter)
			typed = time.Now()
		}
		select {
		case echoed := <-t.echoed:
			return echoed, nil
		case <-ctx.Done():
			return time.Time{}, fmt.Errorf("it never showed what was typed: %w", ctx.Err())
		case <-time.After(time.Millisecond):
		}
	}
}

func measureConsole(ctx context.Context, a *agent) ([]float64, error) {
	terminal, err := openTerminal()
	if err != nil {
		return nil, err
	}
	defer terminal.inner.Close()
	a.model.load(farewell)
	command := a.command(ctx, a.settings.Interactive...)
	command.Stdin, command.Stdout, command.Stderr = terminal.inner, terminal.inner, terminal.inner
	command.SysProcAttr.Setctty = true

	started := time.Now()
	if err := command.Start(); err != nil {
		return nil, err
	}
	defer endFamily()
	echoed, err := terminal.typeUntilEchoed(ctx)
	if err != nil {
		return nil, err
	}

	time.Sleep(settling)
	before := census()
	time.Sleep(idling)
	after := census()

	// An echo counts only if it was the prompt that took the keys.
	terminal.press("\r")
	for !slices.ContainsFunc(a.model.record(), func(e exchange) bool { return bytes.Contains(e.body, []byte(letter)) }) {
		if ctx.Err() != nil {
			return nil, fmt.Errorf("it never sent what was typed: %w", ctx.Err())
		}
		time.Sleep(50 * time.Millisecond)
	}
	busy := 100 * float64(max(0, after.cpu-before.cpu)) / float64(idling)
	return []float64{milliseconds(echoed.Sub(started)), float64(after.resident) / 1e6, float64(after.own) / 1e6, busy}, nil
}
