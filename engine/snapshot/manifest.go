package snapshot

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"slices"
)

// id names some content, as git names a blob.
type id [sha1.Size]byte

func idOf(content []byte) id {
	hash := sha1.New()
	hash.Write(fmt.Appendf(nil, "blob %d\x00", len(content)))
	hash.Write(content)
	return id(hash.Sum(nil))
}

// version is what a path holds at one time. The zero value is nothing.
type version struct {
	Mode fs.FileMode
	Size int64
	ID   id // of a file's content or a link's target; for a file that was not read, of its stamp
}

// The versions that have no content.
var (
	absent  = version{}
	folder  = version{Mode: fs.ModeDir}
	unknown = version{Mode: fs.ModeIrregular} // it was ignored, so nobody looked
)

func (v version) hasContent() bool { return v.ID != id{} }

// entry is a version, with what a later scan needs to reuse it.
type entry struct {
	Version version
	Stamp   stamp // zero when it cannot be trusted
	Place   place
}

// stamp changes whenever a file does.
type stamp struct{ Size, Modified, Changed int64 }

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

// place is where an entry's content can be had.
type place uint8

const (
	nowhere place = iota
	stored
	borrowed
)

// manifest holds entries by name. One that has been shared is never changed.
type manifest map[string]entry

const manifestFormat = "indus manifest 1\n"

var errDamaged = errors.New("the snapshot is damaged")

func (m manifest) names() []string { return slices.Sorted(maps.Keys(m)) }

func (m manifest) encode() []byte {
	encoded := []byte(manifestFormat)
	for name, entry := range m {
		encoded = append(append(encoded, name...), 0)
		encoded, _ = binary.Append(encoded, binary.LittleEndian, &entry) // its size is fixed, so this cannot fail
	}
	return binary.LittleEndian.AppendUint32(encoded, crc32.ChecksumIEEE(encoded))
}

func decodeManifest(encoded []byte) (manifest, error) {
	end := len(encoded) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(encoded[end:]) != crc32.ChecksumIEEE(encoded[:end]) {
		return nil, errDamaged
	}
	rest, known := bytes.CutPrefix(encoded[:end], []byte(manifestFormat))
	if !known {
		return nil, errors.New("the snapshot was made by a newer indus")
	}
	m := manifest{}
	for len(rest) > 0 {
		name, fields, _ := bytes.Cut(rest, []byte{0})
		var entry entry
		size, err := binary.Decode(fields, binary.LittleEndian, &entry)
		if err != nil {
			return nil, errDamaged
		}
		m[string(name)], rest = entry, fields[size:]
	}
	return m, nil
}
