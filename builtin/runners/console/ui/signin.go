package ui

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"indus/builtin/runners/console/panel"
	"indus/builtin/runners/console/picker"
	"indus/dsl"
	"indus/engine/contract"
)

// otherServer is the choice of a provider that is not declared yet. No block can have this name.
const otherServer = " "

// signIn leads from a provider, through its key, to a model that is saved as the user's.
func (m *Model) signIn(name string) {
	if provider := m.program.Providers.Get(name); provider != nil {
		m.connect(provider)
		return
	}
	providers := m.program.Providers.All()
	slices.SortStableFunc(providers, func(a, b *dsl.Provider) int { return b.Priority - a.Priority })
	var items []picker.Item
	for _, provider := range providers {
		if len(provider.Replies) == 0 {
			items = append(items, picker.Item{Value: provider.Name, Detail: cmp.Or(provider.Description, provider.BaseURL), Note: needs(provider)})
		}
	}
	items = slices.Insert(items, min(len(items), 4), picker.Item{Value: otherServer, Label: "other…", Detail: "Any OpenAI-compatible server, by its URL"})

	choice := m.pick("Choose a provider", items, func(name string) {
		if name == otherServer {
			m.askServer()
			return
		}
		m.signIn(name)
	})
	if m.state.NoModel != "" {
		choice.Intro = "indus needs a model to work with. Choose where it comes from."
	}
	choice.Paste(name)
}

func needs(provider *dsl.Provider) string {
	switch {
	case provider.Exec.Set():
		return "its CLI, if installed"
	case provider.Discover:
		return "local"
	case len(provider.KeyEnv) > 0:
		return "API key"
	}
	return ""
}

func (m *Model) connect(provider *dsl.Provider) {
	if provider.Exec.Set() || provider.Discover && provider.Layer == dsl.Bundled {
		m.chooseModel(provider.Name)
		return
	}
	intro := "The key is kept in a file that only you can read."
	if len(provider.KeyEnv) > 0 {
		intro += " You can set $" + provider.KeyEnv[0] + " instead."
	}
	m.askKey(provider.Name, intro, len(provider.KeyEnv) > 0)
}

func (m *Model) askKey(provider, intro string, needed bool) {
	save := func(key string) {
		m.store(func() error {
			if key == "" {
				return nil
			}
			return m.Host.SaveKey(provider, key)
		}, func() { m.reloadThen(func() { m.chooseModel(provider) }) })
	}
	field := &panel.Field{Title: "API key for " + provider, Intro: intro, Hint: "Paste the key", Submit: required(save)}
	if !needed {
		field.Hint = "Paste the key, or leave this empty if it needs none"
		field.Submit = func(key string) error {
			save(key)
			return nil
		}
	}
	field.Editor.Secret = true
	m.panel = field
}

func (m *Model) askServer() {
	m.panel = &panel.Field{
		Title: "The server's URL",
		Intro: "It is added to your configuration. Most such URLs end in /v1.",
		Hint:  "http://localhost:8080/v1",
		Submit: func(address string) error {
			parsed, err := url.Parse(address)
			if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
				return errors.New("give a whole URL, starting with http:// or https://")
			}
			name := "custom"
			for n := 2; m.program.Providers.Get(name) != nil; n++ {
				name = fmt.Sprint("custom", n)
			}
			m.store(func() error { return m.Host.AddServer(name, strings.TrimRight(address, "/")) }, nil)
			m.askKey(name, "The key is kept in a file that only you can read.", false)
			return nil
		},
	}
}

func (m *Model) chooseModel(provider string) {
	prefix := provider + "/"
	var suggested string
	if block := m.program.Providers.Get(provider); block != nil {
		suggested = prefix + block.DefaultModel
	}
	items := func(models []contract.ModelInfo) []picker.Item {
		items := m.modelItems(slices.DeleteFunc(models, func(model contract.ModelInfo) bool { return model.Provider != provider }))
		if i := slices.IndexFunc(items, func(item picker.Item) bool { return item.Value == suggested }); i > 0 {
			items = slices.Concat(items[i:i+1], items[:i], items[i+1:])
		}
		return items
	}
	use := func(name string) {
		call(m, contract.SetModel, contract.ModelParams{Model: prefix + strings.TrimPrefix(name, prefix)}, func(state contract.Snapshot) {
			m.adopt(state)
			m.store(func() error { return m.Host.Prefer("model", state.Model) }, func() { m.say("Ready: " + state.Model + " is saved as your model") })
		})
	}
	choice := pickLater(m, "Choose a model", operation(contract.Models, contract.ListParams{Search: prefix, All: true}), items, use)
	choice.Other, choice.Empty = use, "None is listed. Type a model's name to use it."
}

// required makes a field refuse to be left empty.
func required(take func(text string)) func(string) error {
	return func(text string) error {
		if text == "" {
			return errors.New("this cannot be empty")
		}
		take(text)
		return nil
	}
}
