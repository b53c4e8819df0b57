package transcript

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"runtime"
	"slices"
	"sync"

	quickjson "github.com/segmentio/encoding/json"

	"indus/engine/contract"
)

// record is a key with its JSON. On disk a checksum of both comes before the
// JSON, because bbolt itself checks only its meta pages.
type record struct {
	key  []byte
	json []byte
}

func encode[T any](key []byte, value T) (record, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // it would rewrite a call's arguments
	err := encoder.Encode(value)
	return record{key, buffer.Bytes()}, err
}

func encodeEntry(entry contract.Entry) (record, error) {
	// A nil list would be written as null, and read back as no change to the list.
	if entry.Todos != nil && *entry.Todos == nil {
		entry.Todos = &[]contract.Todo{}
	}
	if entry.Pins != nil && *entry.Pins == nil {
		entry.Pins = &[]string{}
	}
	return encode(entryKey(entry.ID), entry)
}

func entryKey(id contract.EntryID) []byte { return binary.BigEndian.AppendUint64(nil, uint64(id)) }

// decode uses the quicker library, since reading JSON is most of what a resume does.
func (r record) decode(into any) error {
	if err := quickjson.Unmarshal(r.json, into); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// decodeEntry is for an entry that stays in memory. The library makes room for ten parts, and most messages have one.
func (r record) decodeEntry(entry *contract.Entry) error {
	err := r.decode(entry)
	if entry.Message != nil {
		entry.Message.Parts = slices.Clone(entry.Message.Parts)
	}
	return err
}

// decodeEntries uses every core. With an error come the entries before it.
func decodeEntries(records []record) ([]contract.Entry, error) {
	entries := make([]contract.Entry, len(records))
	failures := make([]error, len(records))
	var group sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), 1+len(records)/256)
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(records); i += workers {
				failures[i] = records[i].decodeEntry(&entries[i])
			}
		})
	}
	group.Wait()
	for i, err := range failures {
		if err != nil {
			return entries[:i], err
		}
	}
	return entries, nil
}

func (r record) checksum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(r.key), crc32.IEEETable, r.json)
}

// sealed returns the value to store.
func (r record) sealed() []byte {
	value := make([]byte, 0, crc32.Size+len(r.json))
	return append(binary.BigEndian.AppendUint32(value, r.checksum()), r.json...)
}

// unseal checks a stored value. The record is valid as long as the value is.
func unseal(key, value []byte) (record, error) {
	if len(value) < crc32.Size {
		return record{}, fmt.Errorf("%w: a record is missing", ErrDamaged)
	}
	unsealed := record{key, value[crc32.Size:]}
	if binary.BigEndian.Uint32(value) != unsealed.checksum() {
		return record{}, fmt.Errorf("%w: a record does not match its checksum", ErrDamaged)
	}
	return unsealed, nil
}
