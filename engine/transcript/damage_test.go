package transcript

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
)

// damages returns copies of a file: cut short at several places, and then with a few bytes changed at random.
func damages(intact []byte, count int) [][]byte {
	all := [][]byte{{}, intact[:100], intact[:4096], intact[:8192], intact[:len(intact)/2], intact[:len(intact)-4096], bytes.Repeat([]byte("text\n"), 9000)}
	for page := 2 * 4096; page < len(intact); page += 4096 {
		// A page's own number and its length; a free list's first page; a branch's first child, as itself.
		for _, change := range [][2]int{{7, 0x7f}, {15, 0x7f}, {20, 0x7f}, {24, page / 4096}} {
			damaged := bytes.Clone(intact)
			damaged[page+change[0]] = byte(change[1])
			all = append(all, damaged)
		}
	}
	random := rand.New(rand.NewPCG(7, 7))
	for len(all) < count {
		damaged := bytes.Clone(intact)
		// A page's structure is in its first bytes.
		at := random.IntN(len(intact)/4096)*4096 + random.IntN([]int{32, 256, 4092}[random.IntN(3)])
		for i := range 1 + random.IntN(4) {
			damaged[at+i] ^= byte(1 + random.IntN(255))
		}
		all = append(all, damaged)
	}
	return all
}

func TestADamagedSessionIsReadRightOrSetAside(t *testing.T) {
	source := newStore(t)
	original := live(t, source, steps(20)...)
	// With the header written last, damage to that commit's meta page costs no entry.
	check(t, original.Rename("steps"))
	intact, err := os.ReadFile(source.file(original.Info().ID))
	check(t, err)

	setAside := 0
	for i, damaged := range damages(intact, 120) {
		store := newStore(t)
		healthy := saved(t, store, user("healthy"))
		check(t, os.WriteFile(store.file("hurt"), damaged, 0o600))

		log, err := store.Open("hurt")
		if err == nil {
			if !reflect.DeepEqual(whole(t, log).Path(), whole(t, original).Path()) {
				t.Errorf("damage %d went unnoticed", i)
			}
			check(t, errors.Join(log.Append(user("more")), log.Append(user("and more")), log.Close()))
			if !reflect.DeepEqual(read(t, store, "hurt").Path(), whole(t, log).Path()) {
				t.Errorf("damage %d spread to later entries", i)
			}
			continue
		}
		setAside++
		aside := store.Damaged()
		if !errors.Is(err, ErrDamaged) || len(aside) != 1 || !strings.Contains(err.Error(), aside[0]) {
			t.Fatalf("damage %d: %v; set aside: %q", i, err, aside)
		}
		if kept, _ := os.ReadFile(aside[0]); !bytes.Equal(kept, damaged) {
			t.Errorf("damage %d: the file that was set aside has changed", i)
		}
		wantTexts(t, read(t, store, healthy).Path(), "healthy")
	}
	if setAside < 20 {
		t.Errorf("only %d of the damages were damaging", setAside)
	}
}

func TestTheEntriesBeforeTheDamageAreRescued(t *testing.T) {
	store := newStore(t)
	id := saved(t, store, user("one"), assistant("two"), user("three"), assistant("four"))
	data, err := os.ReadFile(store.file(id))
	check(t, err)
	check(t, os.WriteFile(store.file(id), bytes.ReplaceAll(data, []byte("three"), []byte("thre3")), 0o600))

	_, damage := store.Read(id)
	infos, err := store.List(Query{})
	if err != nil || len(infos) != 1 || damage == nil || !strings.HasSuffix(damage.Error(), "now session "+infos[0].ID) {
		t.Fatalf("reading: %v; listed: %+v, %v", damage, infos, err)
	}
	wantTexts(t, read(t, store, infos[0].ID).Path(), "one", "two")
}

func TestListSetsADamagedSessionAsideAndShowsTheRest(t *testing.T) {
	store := newStore(t)
	saved(t, store, user("healthy"))
	check(t, os.Truncate(store.file(saved(t, store, steps(20)...)), 9000))
	wantTitles(t, store, Query{}, "healthy")
	if aside := store.Damaged(); len(aside) != 1 {
		t.Errorf("set aside: %q", aside)
	}
}

func TestAnOwnerWritesItsSessionAgainIfTheFileIsLost(t *testing.T) {
	for name, lose := range map[string]func(store *Store, id string) error{
		"emptied":   func(store *Store, id string) error { return os.Truncate(store.file(id), 0) },
		"cut short": func(store *Store, id string) error { return os.Truncate(store.file(id), 8192) },
		"removed":   func(store *Store, _ string) error { return os.RemoveAll(store.dir) },
	} {
		t.Run(name, func(t *testing.T) {
			store := newStore(t)
			log := live(t, store, user("one"), compaction(1))
			check(t, log.Append(assistant("two")))
			check(t, lose(store, log.Info().ID))
			check(t, log.Append(user("three")))
			wantTexts(t, read(t, store, log.Info().ID).Path(), "one", "two", "three")
			if owner, _ := store.tryOwn(log.Info().ID); owner != nil {
				t.Error("the session has no owner")
			}
		})
	}
}
