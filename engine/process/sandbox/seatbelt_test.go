//go:build unix

package sandbox

import (
	"slices"
	"strings"
	"testing"
)

// spelled returns a plan's Seatbelt rules after the fixed ones, with their parameters put in.
func spelled(t *testing.T, plan *Plan) []string {
	args := plan.seatbelt()
	profile := args[len(args)-1]
	for definition := range slices.Chunk(args[:len(args)-2], 2) {
		name, path, _ := strings.Cut(definition[1], "=")
		if strings.Contains(args[len(args)-1], path) {
			t.Errorf("%s is written into the profile", path)
		}
		profile = strings.ReplaceAll(profile, `(param "`+name+`")`, path)
	}
	return strings.Split(strings.TrimSpace(strings.TrimPrefix(profile, seatbeltBase)), "\n")
}

func TestSeatbeltPutsEachDenialAfterWhatItNarrows(t *testing.T) {
	plan := &Plan{
		Areas:  []Area{{`/w") (allow default`, Writable}, {"/work", Writable}, {"/work/data/private", Hidden}},
		Guards: []string{"/work/.git/hooks"},
	}
	want := []string{
		`(allow file-write* (subpath /w") (allow default))`,
		"(allow file-write* (subpath /work))",
		"(deny file-read* file-write* (subpath /work/data/private))",
		"(deny file-write* (subpath /work/.git/hooks))",
		"(deny file-write-unlink (literal /work))",
		"(deny file-write-unlink (literal /work/.git))",
		"(deny file-write-unlink (literal /work/data))",
	}
	if got := spelled(t, plan); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestSeatbeltOpensTheNetworkOnlyWhenPlanned(t *testing.T) {
	for _, network := range []bool{false, true} {
		args := (&Plan{Network: network}).seatbelt()
		if open := strings.Contains(args[len(args)-1], `(remote ip "*:*")`); open != network {
			t.Errorf("network %v gave %v", network, open)
		}
	}
}
