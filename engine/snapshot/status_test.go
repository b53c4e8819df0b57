package snapshot

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAStampIsTrustedOnceItsClockMustHaveTicked(t *testing.T) {
	const second, milli = time.Second, time.Millisecond
	for _, test := range []struct {
		modified, changed time.Duration // ago; the clock stands at a whole second
		trusted           bool
	}{
		{20 * milli, 20 * milli, false},
		{300 * milli, 300 * milli, true},
		{second, second, false},
		{second, 300 * milli, false}, // FAT, which dates only a file's making finely
		{9001 * milli, 20 * milli, false},
		{3 * second, 3 * second, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			file := status{modified: time.Now().Add(-test.modified).UnixNano(), changed: time.Now().Add(-test.changed).UnixNano()}
			if got := file.trustedStamp() != 0; got != test.trusted {
				t.Errorf("%+v: got %v", test, got)
			}
		})
	}
}
