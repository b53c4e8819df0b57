package transcript

import (
	"bytes"
	"slices"

	"indus/engine/contract"
	"indus/engine/shelf"
)

// pile is a Log's own copy of its entries, from which a lost file is made
// again: the older ones on a shelf, and the rest in memory.
type pile struct {
	shelf   *shelf.Shelf
	shelved []shelf.Slot // each has entries as JSON lines
	recent  []contract.Entry
}

// shelve returns a pile with no entries in memory, or the same one if the disk will not take them.
func (p pile) shelve() pile {
	var lines []byte
	for _, entry := range p.recent {
		record, err := encodeEntry(entry)
		if err != nil {
			return p
		}
		lines = append(lines, record.json...)
	}
	if slot, err := p.shelf.Put(lines); err == nil {
		p.shelved, p.recent = append(p.shelved, slot), nil
	}
	return p
}

// all returns the entries in the order of writing.
func (p pile) all() ([]contract.Entry, error) {
	if len(p.shelved) == 0 {
		return slices.Clip(p.recent), nil
	}
	var records []record
	for _, slot := range p.shelved {
		lines, err := p.shelf.Get(slot)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(lines) {
			records = append(records, record{json: line})
		}
	}
	entries, err := decodeEntries(records)
	return append(entries, p.recent...), err
}
