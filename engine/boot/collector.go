package boot

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector lets a small heap grow to about 12 MB between collections. Go's own
// floor of 4 MB puts one in the middle of the start, and dozens in a long reply.
// A heap with more than half of that live is paced as usual.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		pace(0)
	}
}

func pace(live uint64) {
	const goal, floor = 12 << 20, 4 << 20
	percent := uint64(100 * goal / floor)
	if live > 0 {
		percent = min(percent, max(100*goal/live, 200)-100)
	}
	debug.SetGCPercent(int(percent))

	// The cleanup of an object that nothing holds runs after the next collection.
	runtime.AddCleanup(new([32]byte), func(sample []metrics.Sample) {
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}})
}
