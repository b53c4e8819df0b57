package transcript

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indus/engine/contract"
)

func wantTitles(t *testing.T, store *Store, query Query, want ...string) {
	t.Helper()
	infos, err := store.List(query)
	check(t, err)
	var got []string
	for _, info := range infos {
		got = append(got, info.Title)
	}
	if !slices.Equal(got, want) {
		t.Errorf("List(%+v) = %q, want %q", query, got, want)
	}
}

func TestListNarrowsByPlaceAndWords(t *testing.T) {
	store := newStore(t)
	for _, session := range [][4]string{
		{"/shop", "/shop", "Fix the cart", "The Rounding was wrong"},
		{"/shop", "/shop/api", "Add an endpoint", "Done; no rounding here"},
		{"/blog", "/blog", "Écrire un billet", "Voilà"},
	} {
		log := store.Create(contract.SessionInfo{Project: session[0], Cwd: session[1]})
		check(t, log.Append(user(session[2]), assistant(session[3])))
		check(t, log.Close())
	}
	wantTitles(t, store, Query{}, "Écrire un billet", "Add an endpoint", "Fix the cart")
	wantTitles(t, store, Query{Project: "/shop", Limit: 1}, "Add an endpoint")
	wantTitles(t, store, Query{Cwd: "/shop"}, "Fix the cart")
	wantTitles(t, store, Query{Search: "rounding"}, "Add an endpoint", "Fix the cart")
	wantTitles(t, store, Query{Search: "ROUNDING cart", Limit: 1}, "Fix the cart")
	wantTitles(t, store, Query{Search: "écrire"}, "Écrire un billet")
	wantTitles(t, store, Query{Search: "écrire", Project: "/shop"})
}

func TestListFollowsEveryChange(t *testing.T) {
	store := newStore(t)
	old, running := saved(t, store, user("old")), live(t, store, user("running"))
	wantTitles(t, store, Query{}, "running", "old")
	check(t, running.Rename("renamed"))
	wantTitles(t, store, Query{}, "renamed", "old")

	resumed, err := store.Open(old)
	check(t, err)
	wantTitles(t, store, Query{}, "renamed", "old")
	check(t, resumed.Append(user("more")))
	check(t, resumed.Close())
	wantTitles(t, store, Query{}, "old", "renamed")

	check(t, store.Delete(old))
	wantTitles(t, store, Query{}, "renamed")
	check(t, running.Close())
	wantTitles(t, store, Query{}, "renamed")
	if found, _ := store.scan(); len(found.locks) > 0 {
		t.Errorf("lock files are left: %v", found.locks)
	}
}

func TestAnIndexThatIsMissingOrDamagedIsRebuilt(t *testing.T) {
	store := newStore(t)
	saved(t, store, user("first"))
	saved(t, store, user("second"))
	wantTitles(t, store, Query{}, "second", "first")
	intact, err := os.ReadFile(store.indexFile())
	check(t, err)

	check(t, os.Remove(store.indexFile()))
	wantTitles(t, store, Query{}, "second", "first")
	for _, damaged := range damages(intact, 60) {
		check(t, os.Remove(store.indexFile()))
		check(t, os.WriteFile(store.indexFile(), damaged, 0o600))
		wantTitles(t, store, Query{}, "second", "first")
		if _, err := os.Stat(store.indexFile()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestListWorksWhereNoIndexCanBeWritten(t *testing.T) {
	store := newStore(t)
	saved(t, store, user("first"))
	saved(t, store, user("second"))
	check(t, os.Mkdir(store.indexFile(), 0o700))
	wantTitles(t, store, Query{Limit: 1}, "second")
}

// TestMain lets the test binary stand in for another indus process.
func TestMain(m *testing.M) {
	data := os.Getenv("TRANSCRIPT_TEST_DATA")
	if data == "" {
		os.Exit(m.Run())
	}
	store := NewStore(contract.Dirs{Data: data})
	log := store.Create(contract.SessionInfo{})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		err := log.Append(user(lines.Text()))
		if err == nil {
			_, err = store.List(Query{})
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println(log.Info().ID)
	}
}

// another is a process that appends each line of its input to a session of its own, lists, and prints the ID.
func another(t *testing.T, store *Store) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0])
	command.Env, command.Stderr = append(os.Environ(), "TRANSCRIPT_TEST_DATA="+filepath.Dir(store.dir)), os.Stderr
	return command
}

func TestTwentyProcessesLoseNothing(t *testing.T) {
	store := newStore(t)
	var commands []*exec.Cmd
	for range 20 {
		command := another(t, store)
		command.Stdin = strings.NewReader("a\nb\nc\nd\ne\n")
		check(t, command.Start())
		commands = append(commands, command)
	}
	for _, command := range commands {
		check(t, command.Wait())
	}
	infos, err := store.List(Query{})
	if err != nil || len(infos) != 20 || len(store.Damaged()) > 0 {
		t.Fatalf("%d sessions, %v; set aside: %q", len(infos), err, store.Damaged())
	}
	for _, info := range infos {
		wantTexts(t, read(t, store, info.ID).Path(), "a", "b", "c", "d", "e")
		if info.Entries != 5 {
			t.Errorf("the index has %d entries for %s", info.Entries, info.ID)
		}
	}
}

func TestAKilledOwnerLeavesItsSessionFree(t *testing.T) {
	store := newStore(t)
	command := another(t, store)
	input, err := command.StdinPipe()
	check(t, err)
	output, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	fmt.Fprintln(input, "theirs")
	var id string
	_, err = fmt.Fscanln(output, &id)
	check(t, err)

	if _, err := store.Open(id); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("process %d;", command.Process.Pid)) {
		t.Errorf("opening while it runs: %v", err)
	}
	check(t, command.Process.Kill())
	_ = command.Wait()
	wantTitles(t, store, Query{}, "theirs")
	log, err := store.Open(id)
	check(t, err)
	defer log.Close()
	wantTexts(t, whole(t, log).Path(), "theirs")
}
