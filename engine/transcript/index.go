package transcript

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"slices"

	bolt "go.etcd.io/bbolt"

	"indus/engine/contract"
)

// The index is a cache of the sessions' headers, which only List writes: an
// Append never pays for it, and a killed process cannot leave it wrong. A row
// is trusted if its session has a file and no lock file; the rest are read again.

// indexBucket is named for the layout of its rows, so another layout starts afresh.
const indexBucket = "sessions-1"

func (s *Store) indexFile() string { return filepath.Join(s.dir, "index") }

// rowKey sorts by time, and holds enough to pass over most rows unread:
// 8 bytes of time, 4 of the project's hash, 4 of the folder's, then the ID.
type rowKey []byte

func keyOf(info contract.SessionInfo) rowKey {
	key := binary.BigEndian.AppendUint64(nil, uint64(info.Updated.UnixNano()))
	return slices.Concat(key, hash(info.Project), hash(info.Cwd), []byte(info.ID))
}

func (k rowKey) project() []byte { return k[8:12] }
func (k rowKey) cwd() []byte     { return k[12:16] }
func (k rowKey) id() []byte      { return k[16:] }

func hash(text string) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE([]byte(text)))
}

// listed returns the newest sessions of a place, up to a limit if that is not zero.
func (s *Store) listed(query Query) ([]contract.SessionInfo, error) {
	if _, err := os.Stat(s.dir); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	infos, err := s.listIndexed(query)
	if errors.Is(err, ErrDamaged) && os.Remove(s.indexFile()) == nil {
		infos, err = s.listIndexed(query)
	}
	if err == nil {
		return infos, nil
	}
	// On a full or read-only disk the sessions can still speak for themselves.
	found, err := s.scan()
	return query.newest(s.describeAll(found.sessions)), err
}

// listIndexed brings the index up to date and reads it. The index's own lock
// keeps two processes from doing the first at once.
func (s *Store) listIndexed(query Query) (infos []contract.SessionInfo, err error) {
	err = withDatabase(s.indexFile(), toEnsure, func(db *bolt.DB) error {
		found, err := s.scan()
		if err != nil {
			return err
		}
		fresh, err := s.refresh(db, found)
		if err != nil {
			return err
		}
		for _, info := range fresh {
			if found.locks[info.ID] {
				s.clearLock(info)
			}
		}
		return db.View(func(tx *bolt.Tx) (err error) {
			infos, err = readRows(tx.Bucket([]byte(indexBucket)), query)
			return err
		})
	})
	return infos, err
}

// refresh replaces the rows that cannot be trusted, and returns their new contents.
func (s *Store) refresh(db *bolt.DB, found contents) ([]contract.SessionInfo, error) {
	if err := db.View(checkPages); err != nil {
		return nil, err
	}
	tx, err := db.Begin(true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	isNew := tx.Bucket([]byte(indexBucket)) == nil
	rows, err := tx.CreateBucketIfNotExists([]byte(indexBucket))
	if err != nil {
		return nil, err
	}

	unknown := maps.Clone(found.sessions)
	var stale []rowKey
	cursor := rows.Cursor()
	for key, _ := cursor.First(); key != nil; key, _ = cursor.Next() {
		if id := rowKey(key).id(); unknown[string(id)] && !found.locks[string(id)] {
			delete(unknown, string(id))
		} else {
			stale = append(stale, bytes.Clone(key))
		}
	}
	fresh := s.describeAll(unknown)
	if !isNew && len(stale)+len(fresh) == 0 {
		return nil, nil
	}
	for _, key := range stale {
		if err := rows.Delete(key); err != nil {
			return nil, err
		}
	}
	// bbolt splits no page before the commit, so any other order takes quadratic time.
	slices.SortFunc(fresh, func(a, b contract.SessionInfo) int { return a.Updated.Compare(b.Updated) })
	rows.FillPercent = 1
	for _, info := range fresh {
		row, err := encode(keyOf(info), info)
		if err == nil {
			err = rows.Put(row.key, row.sealed())
		}
		if err != nil {
			return nil, err
		}
	}
	return fresh, tx.Commit()
}

func readRows(rows *bolt.Bucket, query Query) ([]contract.SessionInfo, error) {
	var infos []contract.SessionInfo
	project, cwd := hash(query.Project), hash(query.Cwd)
	cursor := rows.Cursor()
	for key, value := cursor.Last(); key != nil && !query.full(infos); key, value = cursor.Prev() {
		if query.Project != "" && !bytes.Equal(rowKey(key).project(), project) || query.Cwd != "" && !bytes.Equal(rowKey(key).cwd(), cwd) {
			continue
		}
		row, err := unseal(key, value)
		if err != nil {
			return nil, err
		}
		var info contract.SessionInfo
		if err := row.decode(&info); err != nil {
			return nil, err
		}
		if query.covers(info) {
			infos = append(infos, info)
		}
	}
	return infos, nil
}

// clearLock removes the lock file of a session that has no owner and is as the index has it.
func (s *Store) clearLock(indexed contract.SessionInfo) {
	owner, _ := s.tryOwn(indexed.ID)
	if owner == nil {
		return
	}
	if now, err := s.describe(indexed.ID); err == nil && now == indexed {
		owner.remove()
	} else {
		owner.release()
	}
}

// describe reads a session's row from its own file.
func (s *Store) describe(id string) (contract.SessionInfo, error) {
	head, err := readHeader(s.file(id))
	head.Info.ID, head.Info.Title = id, cmp.Or(head.Info.Title, head.Opening)
	return head.Info, err
}

// describeAll describes the sessions that can be read, and sets the damaged ones aside.
func (s *Store) describeAll(ids map[string]bool) []contract.SessionInfo {
	var infos []contract.SessionInfo
	for id := range ids {
		info, err := s.describe(id)
		if errors.Is(err, ErrDamaged) {
			// With an owner it may only be half made; without one, a second look settles it.
			if owner, _ := s.tryOwn(id); owner != nil {
				if info, err = s.describe(id); errors.Is(err, ErrDamaged) {
					_, _ = s.setAside(id)
					owner.remove()
				}
				owner.release()
			}
		}
		if err == nil {
			infos = append(infos, info)
		}
	}
	return infos
}
