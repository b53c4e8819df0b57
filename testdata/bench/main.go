// Bench measures indus, beside any other coding agents that are installed, against
// a scripted model. It needs Linux. docs/performance.md gives the method.
//
//	go run ./testdata/bench [-indus PATH] [-claude PATH] [-codex PATH] [-pi PATH] [-runs N] [MEASURE...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := bench(ctx, os.Args[1:])
	stop()
	if err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "bench:", err)
		}
		os.Exit(1)
	}
}

var errReported = errors.New("the confined copy has said what failed")

func bench(ctx context.Context, args []string) error {
	agents, chosen, err := parse(args)
	if err != nil {
		return err
	}
	if os.Args[0] == confinedName {
		if err := furnish(); err != nil {
			return err
		}
		return compare(ctx, os.Stdout, os.TempDir(), agents, chosen)
	}

	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	indus := agents[0]
	if indus.path == "" {
		indus.path = filepath.Join(scratch, "indus.bin")
		if err := build(ctx, indus.path); err != nil {
			return err
		}
	}

	inner := confined(ctx, append([]string{"-indus", indus.path}, args...))
	inner.Env = []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + scratch}
	switch err := inner.Start(); {
	case err != nil && len(agents) > 1:
		return fmt.Errorf("other agents run only in a network namespace, and none could be made: %w", err)
	case err != nil:
		return compare(ctx, os.Stdout, scratch, agents, chosen)
	case inner.Wait() != nil:
		return errReported
	}
	return nil
}

// parse returns indus and the peers that were given a path, and the measures that were asked for.
func parse(args []string) ([]*agent, []measure, error) {
	known, err := knownAgents()
	if err != nil {
		return nil, nil, err
	}
	indus := known[0]
	agents := []*agent{indus}
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	runs := flags.Uint("runs", 0, "samples of each measure (default: 1 to 9, by measure)")
	flags.Func(indus.Name, "the `path` of indus", indus.locate)
	for _, kind := range known[1:] {
		flags.Func(kind.Name, "the `path` of "+kind.Name+"; repeat it for several versions", func(path string) error {
			peer := *kind
			agents = append(agents, &peer)
			return peer.locate(path)
		})
	}
	_ = flags.Parse(args) // it exits on an error

	var chosen []measure
	var names []string
	for _, measure := range measures {
		names = append(names, measure.name)
		if *runs > 0 {
			measure.runs = int(*runs)
		}
		if flags.NArg() == 0 || slices.Contains(flags.Args(), measure.name) {
			chosen = append(chosen, measure)
		}
	}
	for _, name := range flags.Args() {
		if !slices.Contains(names, name) {
			return nil, nil, fmt.Errorf("%q is not one of the measures %v; flags go before them", name, names)
		}
	}
	return agents, chosen, nil
}

// build compiles indus as a release does.
func build(ctx context.Context, path string) error {
	command := exec.CommandContext(ctx, "bash", "-c", `bash "$(go list -m -f '{{.Dir}}' indus)/.ci/build" "$0"`, path)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("building indus, which must be done from its checkout: %w\n%s", err, output)
	}
	return nil
}
