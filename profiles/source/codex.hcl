source "codex" {
  description          = "Codex"
  builtin              = "codex"
  process              = "codex"
  resurrects_on_prompt = true
  transcripts          = "${coalesce(env("CODEX_HOME", ""), "~/.codex")}/sessions/*/*/*/rollout-*.jsonl"

  reads     = ["view_image", "spawn_agent", "wait_agent"]
  writes    = ["apply_patch"]
  fetches   = ["web_search"]
  questions = ["request_user_input"]

  hooks {
    file = "${coalesce(env("CODEX_HOME", ""), "~/.codex")}/hooks.json"
    note = "Codex will ask you to review the hooks before it runs them."

    events = [
      "SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
      "SubagentStart", "SubagentStop", "Stop", "SessionEnd",
    ]
  }
}
