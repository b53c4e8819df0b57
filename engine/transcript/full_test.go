//go:build linux

package transcript

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"indus/engine/contract"
)

// A limit on the size of files makes a write fail part of the way, as a full disk does.
func TestAFullDiskIsAClearFaultAndLosesNothing(t *testing.T) {
	store := newStore(t)
	log, unborn := live(t, store, user("before")), store.Create(contract.SessionInfo{})
	large := user(strings.Repeat("x", 8<<20))

	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4 << 20, Max: usual.Max}))
	failures := []error{log.Append(large), unborn.Append(large)}
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	for _, err := range failures {
		if !errors.Is(err, syscall.EFBIG) || !strings.HasPrefix(err.Error(), "cannot save the session in "+store.dir) {
			t.Errorf("appending: %v", err)
		}
	}
	wantTexts(t, whole(t, log).Path(), "before")
	wantTitles(t, store, Query{}, "before")
	if aside := store.Damaged(); len(aside) > 0 || unborn.Saved() {
		t.Errorf("set aside: %q; saved: %v", aside, unborn.Saved())
	}

	check(t, errors.Join(log.Append(user("after")), unborn.Append(user("at last")), unborn.Close()))
	wantTexts(t, read(t, store, log.Info().ID).Path(), "before", "after")
	wantTexts(t, read(t, store, unborn.Info().ID).Path(), "at last")
}
