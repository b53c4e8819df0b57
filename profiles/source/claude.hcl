source "claude" {
  description     = "Claude Code"
  builtin         = "claude"
  process         = "claude"
  has_exit_signal = true

  transcripts = [
    "${coalesce(env("CLAUDE_CONFIG_DIR", ""), "~/.claude")}/projects/*/*.jsonl",
    "${coalesce(env("CLAUDE_CONFIG_DIR", ""), "~/.claude")}/projects/*/*/subagents/agent-*.jsonl",
  ]

  reads     = ["Read", "Grep", "Glob", "LSP", "Agent", "Task", "Skill", "ToolSearch"]
  writes    = ["Edit", "Write", "NotebookEdit"]
  fetches   = ["WebFetch", "WebSearch"]
  questions = ["AskUserQuestion", "ExitPlanMode"]

  hooks {
    file = "${coalesce(env("CLAUDE_CONFIG_DIR", ""), "~/.claude")}/settings.json"

    events = [
      "SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "Notification", "PostToolUse",
      "PostToolUseFailure", "SubagentStart", "SubagentStop", "Stop", "SessionEnd",
    ]
  }
}
