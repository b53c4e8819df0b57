package models

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"indus/dsl"
)

// The bounds of what a table may hold. They are far beyond any real model's figures.
const (
	maxTableBytes  = 32 << 20
	maxTableModels = 10_000
	maxIDBytes     = 200
	maxTokens      = 1_000_000_000
	maxDollars     = 100_000 // for a million tokens

	// No session fits in a smaller window or output limit, so such a figure is taken for a placeholder.
	fewestTokens = 1024
)

// table is what a refresh learned about one provider's models. It has no place
// for an address, a header or a field of a request, so no source can supply one.
type table struct {
	Version string             `json:"version"` // of the indus that wrote it
	Models  map[string]figures `json:"models"`

	damage error // why the file was refused
}

// figures describe one model. Zero values are unknown.
type figures struct {
	Context   int        `json:"context,omitempty"`
	MaxOutput int        `json:"max_output,omitempty"`
	Price     *dsl.Price `json:"price,omitempty"`
	Images    *bool      `json:"images,omitempty"`
	Reasons   *bool      `json:"reasons,omitempty"`
}

func checkModels(models map[string]figures) error {
	if len(models) > maxTableModels {
		return fmt.Errorf("it has more than %d models", maxTableModels)
	}
	for _, id := range slices.Sorted(maps.Keys(models)) {
		model := models[id]
		switch {
		case id == "" || len(id) > maxIDBytes || isPattern(id) || strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsPrint(r) }):
			return fmt.Errorf("%.60q cannot be a model's name", id)
		case min(model.Context, model.MaxOutput) < 0 || max(model.Context, model.MaxOutput) > maxTokens:
			return fmt.Errorf("%s has an impossible limit", id)
		case model.Price != nil && !possible(*model.Price):
			return fmt.Errorf("%s has an impossible price", id)
		}
	}
	return nil
}

func possible(price dsl.Price) bool {
	rates := []float64{price.Input, price.Output, price.CacheRead, price.CacheWrite}
	if slices.Min(rates) < 0 || slices.Max(rates) > maxDollars {
		return false
	}
	return price.Long == nil || price.Long.Above > 0 && price.Long.Long == nil && possible(price.Long.Price)
}

// decodeBounded reads a whole document of JSON.
func decodeBounded(from io.Reader, into any) error {
	data, err := io.ReadAll(io.LimitReader(from, maxTableBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxTableBytes {
		return fmt.Errorf("it is larger than %d MiB", maxTableBytes>>20)
	}
	return json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), into)
}

func (c *Catalog) tablePath(block *dsl.Provider) string {
	return filepath.Join(c.options.Dirs.Data, "models", url.QueryEscape(block.Name)+".json")
}

// refreshed returns a provider's table, which is empty if there is none or it is damaged.
func (c *Catalog) refreshed(block *dsl.Provider) table {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	stored, read := c.tables[block.Name]
	if !read && c.options.Dirs.Data != "" {
		path := c.tablePath(block)
		var err error
		if stored, err = readTable(path); err != nil {
			stored = table{damage: fmt.Errorf("%s is not used: %w. Replace it with: indus --list-models --refresh", path, err)}
		}
		c.tables[block.Name] = stored
	}
	return stored
}

func readTable(path string) (table, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return table{}, nil
	}
	if err != nil {
		return table{}, err
	}
	defer file.Close()
	var stored table
	if err := decodeBounded(file, &stored); err != nil {
		return table{}, err
	}
	return stored, checkModels(stored.Models)
}

// DamagedTables says which refreshed tables are passed over, and why.
func (c *Catalog) DamagedTables() []error {
	var damaged []error
	for _, block := range c.ranked() {
		if err := c.refreshed(block).damage; err != nil {
			damaged = append(damaged, err)
		}
	}
	return damaged
}

// described returns what is known about a model. What a user wrote comes first, then
// a refreshed table, and then the bundled one, unless that may be the newer.
func (c *Catalog) described(block *dsl.Provider, id string) *dsl.Model {
	model := *declared(block, id)
	known := model.Name != "" && !isPattern(model.Name)
	stored := c.refreshed(block)
	fresh, found := stored.Models[id]
	if !found || known && stored.Version != c.options.Version {
		return &model
	}
	open := func(attribute string) bool { return !slices.Contains(model.Written, attribute) }
	if open("context") && fresh.Context >= fewestTokens {
		model.Context = fresh.Context
	}
	// An output limit is sent only where one was before, and is reserved in the window.
	if open("max_output") && model.MaxOutput > 0 {
		if fresh.MaxOutput >= fewestTokens {
			model.MaxOutput = fresh.MaxOutput
		}
		model.MaxOutput = min(model.MaxOutput, cmp.Or(model.Context, assumedContext)/4)
	}
	// A price of nothing never replaces another, as it would switch a budget off.
	if open("price") && fresh.Price != nil && (model.Price == nil || fresh.Price.Input > 0 && fresh.Price.Output > 0) {
		model.Price = withoutDiscount(*fresh.Price)
	}
	if open("images") && fresh.Images != nil {
		model.Images = *fresh.Images
	}
	if open("reasoning") && !known && fresh.Reasons != nil && !*fresh.Reasons {
		model.Reasoning, model.Levels = "none", nil
	}
	return &model
}

// withoutDiscount drops a tier for long prompts that is cheaper than the price. No listing shows a tier, so it could switch a budget off unseen.
func withoutDiscount(price dsl.Price) *dsl.Price {
	if long := price.Long; long != nil && (cmp.Or(long.Input, price.Input) < price.Input || cmp.Or(long.Output, price.Output) < price.Output) {
		price.Long = nil
	}
	return &price
}
