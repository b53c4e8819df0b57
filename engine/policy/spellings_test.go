//go:build unix

package policy

import (
	"testing"

	"indus/dsl"
	"indus/engine/contract"
)

func TestARuleOnWritingSeesWhatCommonProgramsWrite(t *testing.T) {
	c := newCourt(t, `rule "prod" {
	  decision = "deny"
	  effects  = ["write"]
	  paths    = ["prod/**", "conf/main.go"]
	}`)
	c.write("prod/x", "conf/other")
	c.expect(deny, c.bash, "auto",
		"find prod -delete", "find . -delete", "find prod -name '*.log' -exec rm {} +", "find . -fprint prod/list",
		"cp -t prod a", "cp -rtprod a", "cp --target-directory=prod a", "cp a prod -v", "cp main.go conf", "mv -t prod a", "mv prod/x y",
		"install -d prod/a b", "ln -s -t prod a", "rsync -a a/ prod/", "dd if=a of=prod/x", "rm -- prod/x", "rm.exe prod/x",
		"sed -i.bak s/a/b/ prod/x", "perl -pi -e 1 prod/x", "gofmt -w prod", "npx prettier --write prod", "uv run black prod",
		"curl -sSLo prod/x https://example.test", "curl --output=prod/x example.test", "wget -P prod example.test", "sort -o prod/x a",
		"tar xzf a.tgz -C prod", "tar -czf prod/a.tgz sub", "unzip a.zip -d prod", "zip prod/a.zip sub", "gzip prod/x", "patch prod/x a.diff",
		"git -C prod rm x", "git clean -fd prod", "git --no-pager diff --output=prod/x", "git checkout HEAD -- prod", "go build -o prod/x .",
		"git rebase -x 'echo > prod/x' main",
	)
	c.expect(allow, c.bash, "auto",
		"find prod -name x", "find sub -newer prod/x -delete", "find . -name '*.pyc' -delete", "find prod -exec cat {} +",
		"cp prod/x a", "cp -t sub prod/x", "dd if=prod/x of=a", "sed s/a/b/ prod/x", "gofmt -l prod", "black --check prod", "black --exclude prod .",
		"sort -o a prod/x", "tar czf a.tgz prod", "tar czf a.tgz -C prod .", "tar xf prod/a.tar", "zip a.zip prod/x", "gzip -c prod/x",
		"git checkout prod", "git -C prod status", "git diff prod", "git commit -m rm prod",
	)
}

func TestARuleOnCommandsSeesThroughLaunchers(t *testing.T) {
	c := newCourt(t, pushRule)
	c.expect(deny, c.bash, "auto",
		"git.exe push", "GIT.EXE push", `'C:\Git\cmd\git.exe' push`, "bash.exe -c 'git push'", "cmd.exe /c git push",
		"uv run git push", "uv run -q git push", "uv -q run --with a --no-sync -- git push", "uv run --with $X git push", "poetry run sh -c 'git push'",
		"npx -y git@2 push", "npx -c 'git push'", "bundle exec git push", "conda run -n x git push", "direnv exec . git push", "cross-env A=1 git push",
		"ssh-agent git push", "git submodule foreach git push", "git -C x submodule --quiet foreach --recursive 'ls && git push'", "git rebase --exec='git push' main",
		"git bisect run git push", "mise exec go@1 -- git push", "nix develop -c git push", "aws-vault exec dev -- git push",
		"/usr/lib/git-core/git-push origin", "git -c alias.p=push p", "git -c 'Alias.p=!cd x && git push' P", "git -c alias.g=-p g push",
	)
	c.expect(allow, c.bash, "auto", "git-lfs pull", "git -c alias.p=push p --dry-run", "git -c color.ui=push status")
	c.expect(allow, c.bash, "auto", "uv run pytest git push", "uv add git push", "git submodule update", "uv run git push --dry-run", "npx tsc $X")
}

func TestToAllowALauncherIsToAllowWhatItRuns(t *testing.T) {
	c := newCourt(t, `rule "tests" {
	  decision = "allow"
	  commands = ["uv run *", "ls *"]
	  sandbox  = "network"
	}`)
	if got := c.bash("ask", "uv run pytest -q"); got.Decision != allow || got.Sandbox != dsl.SandboxNetwork {
		t.Errorf("got %+v", got)
	}
	c.expect(ask, c.bash, "ask", "poetry run ls", "ls.exe")
	for _, script := range []string{"uv run ls", "git submodule foreach ls", "cat.exe x"} {
		if c.policy.OnlyReads(c.call("auto", "bash", dsl.Execute, contract.Reach{Script: script})) {
			t.Errorf("%q passes for only reading", script)
		}
	}
}

func TestInTheHomeItsDotFilesAreOutside(t *testing.T) {
	c := newCourt(t, "")
	home := c.options.Dirs.Home
	c.options.Workspace = contract.Workspace{Root: home, Cwd: home, Project: home}
	c.write(".bashrc", "stow/zshrc", "code/.gitignore")
	c.link(".zshrc", "stow/zshrc")
	c.policy = New(c.options)

	c.expect(ask, c.edit, "auto", ".bashrc", ".profile", ".config/new/x", ".zshrc", "stow/zshrc")
	c.expect(ask, c.read, "auto", ".bashrc")
	c.expect(allow, c.edit, "auto", "notes.txt", "code/.gitignore")
	c.expect(ask, c.bash, "auto", "echo x >> .bashrc", "cp a .profile", "cp code/.gitignore ~", "mkdir -p ~/.vim/plugin")
	c.expect(allow, c.bash, "auto", "mkdir new", "touch code/.keep", "ls -a .")

	visible := c.policy.Visible(c.call("auto", "grep", dsl.Read, contract.Reach{Paths: []string{home}}))
	if visible(c.path(".bashrc")) || !visible(c.path("code/.gitignore")) {
		t.Error("a search of the home shows its dot files, or hides a project's")
	}

	for _, name := range []string{"notes.txt", ".bashrc"} {
		if err := c.grants.Add(c.edit("ask", name).Grant, false); err != nil {
			t.Fatal(err)
		}
	}
	c.expect(allow, c.edit, "ask", "code/other", ".bashrc")
	c.expect(ask, c.edit, "ask", ".profile")
}

func TestARuleOnReadingSeesAFileInARevision(t *testing.T) {
	c := newCourt(t, `rule "prod" {
	  decision = "deny"
	  paths    = ["prod/**"]
	}`)
	c.write("prod/x", "sub/other")
	c.expect(deny, c.bash, "auto", "git show HEAD:prod/x", "git show :0:prod/x", "git -C sub cat-file -p main:prod/x", "cd sub; git show HEAD~:../prod/x")
	c.expect(allow, c.bash, "auto", "git show HEAD:sub/other", "git show HEAD:", "git show HEAD:./sub/prod/x", "git push origin main:prod/x")
}
