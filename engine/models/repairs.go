package models

import (
	"maps"

	"indus/engine/contract"
)

// repairs are the changes that a model needs to the requests that it is sent. The
// log keeps the originals. A repair outlasts its request only if that succeeds.
type repairs struct {
	images   map[imageID]imageRepair // every image that was sent, most of them as they are
	tools    map[string]toolRepair
	disowned map[seal]bool
}

func (c *Catalog) repairsFor(model string) repairs {
	own := repairs{images: map[imageID]imageRepair{}, tools: map[string]toolRepair{}, disowned: map[seal]bool{}}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	own.absorb(c.repairs[model])
	return own
}

func (r repairs) absorb(other repairs) {
	maps.Copy(r.images, other.images)
	maps.Copy(r.tools, other.tools)
	maps.Copy(r.disowned, other.disowned)
}

// remember keeps the repairs of a request that succeeded.
func (c *Catalog) remember(model string, worked repairs) {
	for id, repair := range worked.images {
		repair.accepted = true
		worked.images[id] = repair
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if known, found := c.repairs[model]; found {
		known.absorb(worked)
	} else {
		c.repairs[model] = worked
	}
}

func (r repairs) apply(request contract.Request) contract.Request {
	request.Messages = r.withReasoningMended(r.withImagesMended(request))
	request.Tools = r.withToolsMended(request.Tools)
	return request
}
