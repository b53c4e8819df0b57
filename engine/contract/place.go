package contract

// Workspace is where a session works. Its paths are absolute, with links resolved.
type Workspace struct {
	Root      string // the repository's root, else Cwd
	Cwd       string
	Project   string // the same for all of a repository's worktrees
	GitDir    string // empty outside git
	CommonDir string // GitDir, except in a linked worktree
}

// Dirs are the folders that indus keeps its own files in. None need exist yet.
type Dirs struct {
	Home    string // the user's
	System  string // an organisation's configuration
	Config  string // the user's configuration
	Data    string // sessions, snapshots, packages, memory
	Private string // keys, trust and grants; out of a sandbox's reach
	Sockets string // likewise
}
