package sandbox_test

import "testing"

func (m *machine) workInHome() {
	m.outside(`cd home && mkdir -p .config/tool .cache .m2/repository code stow && touch .bashrc stow/zshrc && ln -s stow/zshrc .zshrc`)
	m.work = m.home
}

func TestInTheHomeItsDotFilesAreReadOnly(t *testing.T) {
	eitherWay(t, func(t *testing.T, m *machine) {
		m.workInHome()
		m.allows(workspace, "echo x >> notes", "touch code/.gitignore", "touch .cache/built .m2/repository/fetched", "cat .bashrc")
		m.refuses(workspace,
			"echo x >> .bashrc", "rm .bashrc", "mv notes .bashrc", "touch .config/tool/new", "mv .config old", "touch .m2/settings.xml",
			"echo x >> .zshrc", "echo x >> stow/zshrc", "rm .zshrc")

		m.outside("cd home && touch saved .later && mv saved .bashrc")
		m.refuses(workspace, "echo x >> .bashrc", "echo x >> .later")

		m.writable = []string{m.home + "/.m2"}
		m.allows(workspace, "touch .m2/settings.xml")
	})
}

func TestInACellTheHomeTakesNewFiles(t *testing.T) {
	m := inCell(t)
	m.workInHome()
	m.allows(workspace, "mkdir project && echo x > list && mv list project/")
}

func TestAFolderThatTheUserClearsAwayKeepsItsStanding(t *testing.T) {
	eitherWay(t, func(t *testing.T, m *machine) {
		m.allows(workspace, "touch ~/.cache/first")
		m.outside("rm -r home/.cache")
		m.allows(workspace, "touch ~/.cache/second")
		m.outside("rm -r home/.cache && mkdir home/.cache")
		m.allows(workspace, "touch ~/.cache/third")

		m.outside("rm -r home/data/private && mkdir home/data/private && echo secret > home/data/private/key")
		m.refuses(workspace, "cat ~/data/private/key")
		m.outside("rmdir temp/sockets && mkdir temp/sockets && echo secret > temp/sockets/record")
		m.refuses(workspace, "cat $TMPDIR/sockets/record")
	})
}
