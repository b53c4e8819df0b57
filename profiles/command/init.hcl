command "init" {
  description = "Have the agent write this repository's AGENTS.md"
  hint        = "[wishes]"
  prompt      = <<-PROMPT
    Write AGENTS.md at the root of this repository: the page that a coding agent reads before every task here.
    If there is one already, improve it, and keep whatever is still true.

    Look first: the README, the build and CI files, any instructions left for other agents, and enough code to see
    its habits. Then set down only what a capable newcomer could not guess:

    - the exact commands to build, lint and test, and to run a single test
    - where things live, and which parts may depend on which
    - conventions that no formatter enforces
    - traps, such as generated files, or steps that must be taken together

    Name no command or path that you have not seen. Leave out advice that would fit any project, and stay under 60 lines.

    ${args.all}
  PROMPT
}
