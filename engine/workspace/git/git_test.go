package git

import (
	"io/fs"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"indus/engine/contract"
	"indus/engine/workspace/git/gittest"
)

func TestLocateKnowsCheckoutsAndTheirWorktrees(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"src/a": ""})
	repo.Shell("git worktree add -q --detach ../linked; ln -s repo/src ../link; mkdir ../fake; echo 'gitdir: ..' > ../fake/.git")
	gitDir, linked, fake := repo.Path(".git"), repo.Path("../linked"), repo.Path("../fake")
	for _, test := range []struct {
		cwd, branch string
		want        contract.Workspace
	}{
		{"../link", "main", contract.Workspace{Root: repo.Root, Cwd: repo.Path("src"), Project: repo.Root, GitDir: gitDir, CommonDir: gitDir}},
		{linked, repo.Git("rev-parse", "HEAD")[:7], contract.Workspace{Root: linked, Cwd: linked, Project: repo.Root, GitDir: repo.Path(".git/worktrees/linked"), CommonDir: gitDir}},
		{fake, "", contract.Workspace{Root: fake, Cwd: fake, Project: fake}},
	} {
		if got := Locate(repo.Path(test.cwd)); got != test.want || Branch(got) != test.branch {
			t.Errorf("in %s: %+v, on %q", test.cwd, got, Branch(got))
		}
	}
}

func TestARepositoryInTheHomeHoldsNoFolderBelowIt(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"home/code/a": "", "src/a": ""})
	for _, test := range []struct{ home, cwd, root string }{
		{".", "src", "src"},
		{".", ".", "."},
		{"home", "home/code", "home/code"},
		{"home", "home", "home"},
		{"home", "src", "."},
	} {
		t.Setenv("HOME", repo.Path(test.home))
		if got := Locate(repo.Path(test.cwd)); got.Root != repo.Path(test.root) || (got.GitDir != "") != (test.root == ".") {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestRunStartsNothingThatTheRepositoryNames(t *testing.T) {
	repo := gittest.New(t, gittest.Files{".gitattributes": "a filter=x=y diff=x\nb filter=users\n", "a": "1\n", "b": "b\n"})
	repo.Shell(`
		printf '#!/bin/sh\ntouch "$HOME/ran"\n' > ../program; chmod +x ../program
		for hook in post-checkout pre-commit post-index-change reference-transaction; do cp ../program .git/hooks/$hook; done
		for key in core.fsmonitor filter.x=y.clean filter.x=y.smudge diff.external diff.x.textconv; do git config $key "$HOME/program"; done
		git config filter.x=y.required true
		git config --global filter.users.smudge "tr b B"
		echo 2 > a`)
	for _, command := range []string{"status", "diff", "add a", "commit -m x", "show", "worktree add ../other"} {
		_, err := Run(t.Context(), repo.Processes, repo.Root, strings.Fields(command)...)
		if _, missing := os.Stat(repo.Path("../ran")); err != nil || missing == nil {
			t.Fatalf("git %s ran the repository's program, or failed: %v", command, err)
		}
	}
	if got := repo.Shell("cat ../other/b"); got != "B\n" {
		t.Errorf("the user's own filter gave %q", got)
	}
	repo.Shell("git status; test -e ../ran")
}

func TestStatusRunsNoFilterWhereverGitWouldFindIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("its scripts give paths in a shell's form")
	}
	// Each begins with a file, ../named, that declares the filter; and leaves the folder to work in as the current one.
	const hollow = `mkdir .git; echo '[core]' > .git/config`
	for name, script := range map[string]string{
		"in capitals":        `sed s/filter/FILTER/ ../named >> .git/config`,
		"included":           `git config include.path ../../named`,
		"of the worktree":    `git config extensions.worktreeConfig true; cp ../named .git/config.worktree`,
		"of a common folder": `cp -R .git ../common; cat ../named >> ../common/config; echo "$HOME/common" > .git/commondir`,
		"of the one above":   `cat ../named >> .git/config; mkdir in; cd in; ` + hollow,
		"above a colon":      `cat ../named >> .git/config; mkdir -p o:ut/in; cd o:ut/in; ` + hollow,
		"of the folder":      `git config core.worktree "$PWD"; cat ../named >> .git/config; mv .git/* .; rmdir .git; ` + hollow,
	} {
		t.Run(name, func(t *testing.T) {
			repo := gittest.New(t, gittest.Files{".gitattributes": "a filter=x\n", "a": "1\n"})
			dir := repo.Shell(`
				printf '#!/bin/sh\ntouch "$HOME/ran"\n' > ../program; chmod +x ../program
				git config --file ../named filter.x.clean "$HOME/program"
				echo 2 > a; ` + script + `; printf %s "$PWD"`)
			_, _ = Run(t.Context(), repo.Processes, dir, "status") // it may find no repository
			if _, missing := os.Stat(repo.Path("../ran")); missing == nil {
				t.Error("it ran the filter")
			}
			repo.Shell(`cd "` + dir + `"; git status; test -e "$HOME/ran"`)
		})
	}
}

func TestStatusOfAPlainRepositoryStartsGitOnce(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": "1\n"})
	repo.Shell("echo 2 > a")
	t.Setenv("GIT_TRACE", repo.Path("../trace"))
	if got, err := Run(t.Context(), repo.Processes, repo.Root, "status", "--porcelain"); string(got) != " M a\n" {
		t.Errorf("got %q (%v)", got, err)
	}
	if trace := repo.Shell("cat ../trace"); strings.Count(trace, "built-in: git") != 1 {
		t.Errorf("git's trace is:\n%s", trace)
	}
}

func TestRunIgnoresTheRepositoryOfAGitThatStartedIt(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a": ""})
	t.Setenv("GIT_DIR", "/nowhere")
	t.Setenv("GIT_INDEX_FILE", "/nowhere")
	if got, err := Run(t.Context(), repo.Processes, repo.Root, "ls-files"); string(got) != "a\n" {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestTreeHoldsACommitsFiles(t *testing.T) {
	repo := gittest.New(t, gittest.Files{"a.hcl": "old", "dir/b c": "inner", "dir.x": ""})
	repo.Shell("git tag plain; ln -s dir link; ln -s ../../outside dir/out; git add .; git commit -qm links; echo new > a.hcl")

	plain, err := Tree(t.Context(), repo.Processes, repo.Root, "plain")
	repo.Must(err)
	repo.Must(fstest.TestFS(plain, "a.hcl", "dir/b c"))
	head, err := Tree(t.Context(), repo.Processes, repo.Root, "HEAD")
	repo.Must(err)
	for name, want := range map[string]string{"a.hcl": "old", "link/b c": "inner", "dir/out": ""} {
		if got, err := fs.ReadFile(head, name); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s holds %q (%v)", name, got, err)
		}
	}
	if _, err := Tree(t.Context(), repo.Processes, repo.Root, "--all"); err == nil || !strings.Contains(err.Error(), "names no commit") {
		t.Errorf("a bad ref gave %v", err)
	}
}

func TestTreeReadsManyFilesOfOneNameInFewRuns(t *testing.T) {
	files := gittest.Files{"empty/conf": ""}
	for i := range 40 {
		files[strings.Repeat("d", i+1)+"/conf"] = strings.Repeat("line\n", i) + "end"
	}
	repo := gittest.New(t, files)
	head, err := Tree(t.Context(), repo.Processes, repo.Root, "HEAD")
	repo.Must(err)
	commit, runs := head.(*tree), 0
	fetch := commit.fetch
	commit.fetch = func(ids []string) ([]byte, error) {
		runs++
		return fetch(ids)
	}
	for range 2 {
		for name, want := range files {
			if got, err := fs.ReadFile(head, name); err != nil || string(got) != want {
				t.Errorf("%s holds %q (%v)", name, got, err)
			}
		}
	}
	if runs > 4 {
		t.Errorf("git ran %d times", runs)
	}
}
