package models

import (
	"maps"

	"indus/engine/contract"
)

// repairs are the changes that a model needs to the requests that it is sent. The
// log keeps the originals. A repair outlasts its request only if that succeeds.
type repairs struct {
	images map[imageID]imageRepair // every image that was sent, most of them as they are
	tools  map[string]toolRepair
}

func (c *Catalog) repairsFor(model string) repairs {
	own := repairs{images: map[imageID]imageRepair{}, tools: map[string]toolRepair{}}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	maps.Copy(own.images, c.repairs[model].images)
	maps.Copy(own.tools, c.repairs[model].tools)
	return own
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
		maps.Copy(known.images, worked.images)
		maps.Copy(known.tools, worked.tools)
	} else {
		c.repairs[model] = worked
	}
}

func (r repairs) apply(request contract.Request) contract.Request {
	request.Messages = r.withImagesMended(request)
	request.Tools = r.withToolsMended(request.Tools)
	return request
}
