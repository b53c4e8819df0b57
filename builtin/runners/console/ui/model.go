// Package ui is the console as a reducer: messages change a Model, which asks
// for effects and draws itself on a grid. It touches no terminal or clock, and
// no file but the shelf of its transcript.
package ui

import (
	"context"
	"time"

	"indus/builtin/runners/console/editor"
	"indus/builtin/runners/console/keymap"
	"indus/builtin/runners/console/panel"
	"indus/builtin/runners/console/transcript"
	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/strip"
)

// Host is what the console needs of the machine, beyond its session.
// All but Program are called only from tasks.
type Host interface {
	// Program returns the configuration in effect, which a reload changes.
	Program() *dsl.Program
	// Files lists the paths below the working folder.
	Files(ctx context.Context) ([]string, error)
	// History returns what was sent in earlier runs, oldest first.
	History() ([]string, error)
	Record(sent string) error
	// Image reads the image at a path, or with no path the one on the clipboard.
	Image(ctx context.Context, path string) (contract.Image, error)
	// Prefer sets an attribute of settings in the user's configuration.
	Prefer(setting, value string) error
	// AddServer declares an OpenAI-compatible provider in the user's configuration.
	AddServer(name, baseURL string) error
	SaveKey(provider, key string) error
	// Trust records that the held parts with this hash may apply.
	Trust(hash string) error
}

// Options say how a console starts.
type Options struct {
	Host    Host
	Colours int // that the terminal has
	Version string
	Cwd     string
	Home    string
	Shelves string         // the folder in which old parts of the conversation leave memory
	Input   contract.Input // sent as soon as it can be
	Resume  bool           // begin by picking a session
}

// Model is the whole state of a console.
type Model struct {
	Options
	program *dsl.Program
	keys    keymap.Map
	theme   *dsl.Theme

	state      contract.Snapshot
	switches   switches
	recent     []contract.SessionInfo
	transcript transcript.Transcript
	editor     editor.Editor
	history    editor.History
	completion completion
	panel      panel.Panel // in the editor's place
	questions  questions   // in the panel's
	activity   activity
	flash      flash
	office     office

	now     time.Time
	layout  layout
	blurred bool // the terminal has lost the focus
	effects []Effect
}

// New returns a console that can be drawn and typed in before its session has opened.
func New(options Options) *Model {
	m := &Model{Options: options}
	m.state.Cwd = options.Cwd
	m.transcript = transcript.Transcript{Cwd: options.Cwd, Shelves: options.Shelves}
	m.configure()
	m.office.shown = m.program.Settings.Strip && options.Colours >= officeColours
	return m
}

// Update applies a message that came at a time, and returns what must now be done outside.
func (m *Model) Update(message Message, now time.Time) []Effect {
	m.now = now
	message.apply(m)
	effects := m.effects
	m.effects = nil
	return effects
}

// configure takes up the Program in effect.
func (m *Model) configure() {
	m.program = m.Host.Program()
	m.theme = m.program.Themes.Get(m.program.Settings.Theme)
	m.office.Strip = strip.New(m.program)
	m.keys = keymap.New(m.program.Keys())
}

// warnOfConfig shows what in the configuration was passed over.
func (m *Model) warnOfConfig() {
	if len(m.program.Warnings) > 0 {
		m.transcript.Notice(transcript.Warning, dsl.Render(m.program.Warnings))
	}
}

// Theme returns the theme to draw in.
func (m *Model) Theme() *dsl.Theme { return m.theme }

// Parting returns what should stay in the terminal afterwards: the last answer, and the session if it can be resumed.
func (m *Model) Parting() (answer, session string) {
	if m.state.Saved {
		session = m.state.Session
	}
	return m.transcript.LastAnswer(), session
}

// Open reads a session as it stands. Its message must be applied before any of the session's events.
func Open(ctx context.Context, session contract.Session) (Message, error) {
	return opening(operation(contract.State, contract.None{}))(ctx, session)
}

// opened is a session with its conversation.
type opened struct {
	state   contract.Snapshot
	entries []contract.Entry
}

func (o opened) apply(m *Model) {
	m.state, m.switches.seen = o.state, o.state.Seq
	m.office.Reset(m.state, m.now)
	if len(o.entries) > 0 {
		m.transcript.Load(o.entries)
	}
	m.warnOfConfig()
	background(m, func(context.Context) ([]string, error) { return m.Host.History() }, m.history.Load)
	m.listRecent()
	if len(o.state.Held) > 0 {
		m.askTrust(m.begin)
		return
	}
	m.begin()
}

// begin does what the command line asked for, or first finds a model to do it with.
func (m *Model) begin() {
	input := m.Input
	m.Input = nil
	switch {
	case m.Resume:
		m.editor.Restore(input)
		m.resume("")
	case m.state.NoModel != "":
		m.editor.Restore(input)
		m.signIn("")
	case len(input) > 0:
		m.dispatch(input, contract.Steer)
	}
}
