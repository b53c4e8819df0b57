package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"sync"
	"time"

	"indus/dsl"
	"indus/engine/workspace/file"
)

const refreshTimeout = time.Minute // for the catalog, and again for the listings

// Refreshed is how a refresh went.
type Refreshed struct {
	Providers int
	Models    int
	Problems  []error // of the listings that could not be used
}

// Refresh replaces the stored tables with the figures in the public catalog and in the listings of
// the providers that have a key. If the catalog cannot be used, whole, nothing is changed.
func (c *Catalog) Refresh(ctx context.Context) (Refreshed, error) {
	blocks := c.ranked()
	public, err := c.publicTables(ctx, blocks)
	if err != nil {
		return Refreshed{}, err
	}
	listings := c.askListings(ctx, blocks)
	if err := ctx.Err(); err != nil {
		return Refreshed{}, err
	}
	var done Refreshed
	for i, block := range blocks {
		models := withListing(public[block.Name], listings[i].models)
		if err := listings[i].err; err != nil {
			done.Problems = append(done.Problems, fmt.Errorf("the listing of %s is not used: %s", block.Name, c.redact(err.Error())))
			if len(models) == 0 {
				continue // what an earlier refresh learned is better than nothing
			}
		}
		if err := c.store(block, models); err != nil {
			return done, err
		}
		done.Providers += min(len(models), 1)
		done.Models += len(models)
	}
	return done, nil
}

func (c *Catalog) publicTables(ctx context.Context, blocks []*dsl.Provider) (map[string]map[string]figures, error) {
	address := c.options.Program.Settings.ModelCatalog
	if address == "" {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	tables, err := fetchPublic(ctx, address, blocks)
	if err != nil {
		return nil, fmt.Errorf("the catalog at %s is not used, and the tables are as they were: %w", dsl.ShownURL(address), err)
	}
	return tables, nil
}

type listing struct {
	models map[string]figures
	err    error
}

// askListings returns a listing for each block. It leaves out the local servers,
// which are asked at each start, and the providers that are used only when named.
func (c *Catalog) askListings(ctx context.Context, blocks []*dsl.Provider) []listing {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	listings := make([]listing, len(blocks))
	var group sync.WaitGroup
	for i, block := range blocks {
		if lister, lists := c.provider(block).(Lister); lists && !block.Discover && !block.Explicit && c.Ready(block) {
			group.Go(func() { listings[i] = c.askListing(ctx, block, lister) })
		}
	}
	group.Wait()
	return listings
}

func (c *Catalog) askListing(ctx context.Context, block *dsl.Provider, lister Lister) listing {
	issued, err := c.issue(ctx, block)
	if err != nil {
		return listing{err: err}
	}
	if issued.notice != "" { // the key may be a gateway's, and nobody has been warned
		return listing{err: errors.New("it was not asked for, as a variable names another address than its key goes to")}
	}
	listed, err := lister.List(context.WithValue(ctx, passKey{}, issued))
	if err != nil {
		return listing{err: err}
	}
	// Most listings do not say what a model is for.
	notForChat := regexp.MustCompile(`embed|rerank|moderation|tts|whisper|transcribe|audio|realtime|image|dall-e|sora`)
	models := map[string]figures{}
	for _, model := range listed {
		if !notForChat.MatchString(model.Name) {
			models[model.Name] = figures{Context: model.Context, MaxOutput: model.MaxOutput}
		}
	}
	if err := checkModels(models); err != nil {
		return listing{err: err}
	}
	return listing{models: models}
}

// withListing lays a provider's own limits over the catalog's.
func withListing(public, listed map[string]figures) map[string]figures {
	if public == nil {
		return listed
	}
	for id, own := range listed {
		model := public[id]
		model.Context = cmp.Or(own.Context, model.Context)
		model.MaxOutput = cmp.Or(own.MaxOutput, model.MaxOutput)
		public[id] = model
	}
	return public
}

// store replaces a provider's table. With no models it has none.
func (c *Catalog) store(block *dsl.Provider, models map[string]figures) error {
	fresh := table{Version: c.options.Version, Models: models}
	data, err := json.Marshal(fresh)
	if err != nil {
		return err
	}
	if len(models) > 0 {
		err = file.Write(c.tablePath(block), data, 0o600)
	} else if err = os.Remove(c.tablePath(block)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.tables[block.Name] = fresh
	return nil
}
