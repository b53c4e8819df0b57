// Package dsl compiles layers of HCL into a checked, immutable Program.
//
// Compiling reads files and nothing else: it starts no program and opens no
// connection. The package learns which primitives exist from its Input.
package dsl

import (
	"io/fs"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// Input says where the layers are, and what their blocks may name.
type Input struct {
	Bundled    []fs.FS
	SystemDir  string
	UserDir    string
	Home       string   // holds the user's skills, commands and instructions for other agents
	Root       string   // the repository root, else the working folder
	Cwd        string   // at or below Root
	Repo       fs.FS    // stands in for the files under Root; nil means the disk
	NoRepo     bool     // leave out the repo layers and instruction files
	PackageDir string   // holds fetched packages
	Configs    []string // files of the command-line layer
	Flags      []Flag   // settings given as flags, applied last
	Version    string   // of indus, for settings.requires
	Primitives Primitives

	// Trusted reports whether the held parts with this hash may apply.
	Trusted func(hash string) bool
	// Getenv backs env().
	Getenv func(name string) (string, bool)
}

// Flag sets one attribute of settings from the command line.
type Flag struct {
	Name    string // as typed, such as "--mode"
	Setting string // such as "mode" or "budget.usd"
	Value   string
}

// Primitives lists what Go supplies, so that blocks can be checked against it.
type Primitives struct {
	APIs    []string
	Tools   []string
	Runners []string
	Sources []string
	Actions []string // operations, and what only the console does
	Keys    []string // what settings.keys may bind
	Stages  []Stage
}

// Program is a compiled configuration. Nothing in it changes after Load.
type Program struct {
	Settings    Settings
	Agents      Set[Agent]
	Commands    Set[Command]
	Credentials Set[Credential]
	Decks       Set[Deck]
	Hooks       Set[Hook]
	LSPs        Set[LSP]
	MCPs        Set[MCP]
	Modes       Set[Mode]
	Pipelines   Set[Pipeline]
	Prompts     Set[Prompt]
	Providers   Set[Provider]
	Runners     Set[Runner]
	Sections    Set[Section]
	Tests       Set[Test]
	Themes      Set[Theme]
	Tools       Set[Tool]

	Rules        []*Rule // of every layer; a name may repeat across layers
	Skills       []Skill
	Instructions []Document
	Held         []Held // the parts of repo layers that need trust
	TrustHash    string // of Held; empty when nothing needs trust
	Trusted      bool   // Held was applied
	Warnings     hcl.Diagnostics
}

// Layer is the kind of place that a block came from. Later layers win.
type Layer string

// The layers, in order.
const (
	Bundled     Layer = "bundled"
	System      Layer = "system"
	User        Layer = "user"
	Repo        Layer = "repo"
	CommandLine Layer = "command line"
)

// Block is what every declaration has.
type Block struct {
	Name        string
	Description string
	Layer       Layer // where it was first declared
	Range       hcl.Range
}

// Held is a part of a repo layer that applies only once it is trusted.
type Held struct {
	Address string // such as "hook.gofmt" or "agent.fixer.verify.tests"
	Reason  string
	Source  string
	Range   hcl.Range
}

// Document is a file of prose for the model.
type Document struct {
	Path string
	Text string
}

// Skill is a folder of know-how that the model reads when it needs it.
type Skill struct {
	Name        string
	Description string
	Path        string // of its SKILL.md
}

// Set holds the blocks of one kind. Bundled kinds that few starts need are
// compiled when their set is first read.
type Set[T any] struct {
	load func() map[string]*T
}

// SetOf returns a set of the given blocks.
func SetOf[T any](blocks map[string]*T) Set[T] {
	return Set[T]{load: func() map[string]*T { return blocks }}
}

func (s Set[T]) blocks() map[string]*T {
	if s.load == nil {
		return nil
	}
	return s.load()
}

// Get returns the named block, or nil.
func (s Set[T]) Get(name string) *T { return s.blocks()[name] }

// Names returns the names, sorted.
func (s Set[T]) Names() []string { return slices.Sorted(maps.Keys(s.blocks())) }

// All returns the blocks, sorted by name.
func (s Set[T]) All() []*T {
	var all []*T
	for _, name := range s.Names() {
		all = append(all, s.Get(name))
	}
	return all
}
