package terminal

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"indus/builtin/runners/console/cells"
	"indus/builtin/runners/console/ui"
)

func (l *loop) readInput() {
	var decoder decoder
	for event := l.screen.PollEvent(); event != nil; event = l.screen.PollEvent() {
		if failure, ok := event.(*tcell.EventError); ok {
			l.stop(fmt.Errorf("reading the terminal: %w", failure))
		} else if message := decoder.decode(event); message != nil {
			l.post(l.input, message)
		}
	}
}

// decoder turns the terminal's events into messages. A paste comes to it a key at a time.
type decoder struct {
	pasting bool
	pasted  strings.Builder
	lastKey time.Time
	pressed bool
}

func (d *decoder) decode(event tcell.Event) ui.Message {
	switch event := event.(type) {
	case *tcell.EventKey:
		if d.pasting {
			return d.paste(event)
		}
		return ui.Key(keyName(event))
	case *tcell.EventPaste:
		if d.pasting = event.Start(); !d.pasting {
			return d.endPaste()
		}
		d.lastKey = event.When()
	case *tcell.EventMouse:
		return d.mouse(event)
	case *tcell.EventFocus:
		return ui.Focus(event.Focused)
	case *tcell.EventResize:
		return ui.Tick{}
	}
	return nil
}

func (d *decoder) paste(key *tcell.EventKey) ui.Message {
	silence := key.When().Sub(d.lastKey)
	d.lastKey = key.When()
	switch {
	case key.Key() == tcell.KeyCtrlC && silence > time.Second: // the way out of a paste whose end was lost
		return d.endPaste()
	case d.pasted.Len() > ui.LongestPaste:
	case key.Key() == tcell.KeyRune:
		d.pasted.WriteRune(key.Rune())
	case key.Key() == tcell.KeyEnter:
		d.pasted.WriteByte('\r')
	case key.Key() == tcell.KeyCtrlJ:
		d.pasted.WriteByte('\n')
	case key.Key() == tcell.KeyTab:
		d.pasted.WriteByte('\t')
	}
	return nil
}

func (d *decoder) endPaste() ui.Message {
	text := d.pasted.String()
	d.pasted.Reset()
	d.pasting = false
	return ui.Paste(text)
}

func (d *decoder) mouse(event *tcell.EventMouse) ui.Message {
	x, y := event.Position()
	mouse := ui.Mouse{At: cells.Point{X: x, Y: y}}
	switch buttons := event.Buttons(); {
	case buttons == tcell.WheelUp:
		mouse.Gesture = ui.WheelUp
	case buttons == tcell.WheelDown:
		mouse.Gesture = ui.WheelDown
	case buttons == tcell.Button1 && d.pressed:
		mouse.Gesture = ui.Drag
	case buttons == tcell.Button1:
		mouse.Gesture, d.pressed = ui.Press, true
	case buttons == tcell.ButtonNone && d.pressed:
		mouse.Gesture, d.pressed = ui.Release, false
	default:
		return nil
	}
	return mouse
}

// keyName names a key as settings.keys does, the same in each of the encodings that terminals use.
func keyName(event *tcell.EventKey) string {
	modifiers := event.Modifiers()
	name := strings.ToLower(tcell.KeyNames[event.Key()])
	switch key := event.Key(); {
	case key == tcell.KeyBacktab:
		name, modifiers = "tab", modifiers|tcell.ModShift
	case key == tcell.KeyCtrlSpace:
		name = "space"
	case tcell.KeyCtrlA <= key && key <= tcell.KeyCtrlUnderscore:
		name, modifiers = string(unicode.ToLower(rune(key))), modifiers|tcell.ModCtrl
	case key != tcell.KeyRune:
	case event.Rune() == ' ':
		name = "space"
	case modifiers == tcell.ModNone:
		name = string(event.Rune())
	default:
		name = string(unicode.ToLower(event.Rune()))
	}

	var prefix string
	if modifiers&tcell.ModCtrl != 0 {
		prefix += "ctrl+"
	}
	if modifiers&(tcell.ModAlt|tcell.ModMeta) != 0 {
		prefix += "alt+"
	}
	if modifiers&tcell.ModShift != 0 {
		prefix += "shift+"
	}
	switch name = prefix + name; name { // Alt before a control code
	case "ctrl+alt+m":
		return "alt+enter"
	case "ctrl+alt+h":
		return "alt+backspace"
	}
	return name
}
