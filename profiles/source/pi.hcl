source "pi" {
  description          = "pi, decoded by rules alone."
  resurrects_on_prompt = true
  transcripts          = "${coalesce(env("PI_CODING_AGENT_DIR", ""), "~/.pi/agent")}/sessions/*/*.jsonl"

  reads  = ["read", "grep", "find", "ls"]
  writes = ["edit", "write"]

  on "session_start" {
    when = line.type == "session"
    cwd  = line.cwd
  }

  on "turn_start" {
    when = line.message.role == "user"
  }

  # A reply's calls come after its text, and their results in order: the last stands for them all.
  on "tool_start" {
    when  = reverse(line.message.content)[0].type == "toolCall"
    id    = reverse(line.message.content)[0].id
    tool  = reverse(line.message.content)[0].name
    model = line.message.model

    target = try(
      basename(reverse(line.message.content)[0].arguments.path),
      reverse(line.message.content)[0].arguments.command,
    )
  }

  on "tool_end" {
    when = line.message.role == "toolResult"
    id   = line.message.toolCallId
  }

  on "turn_end" {
    when  = line.message.stopReason != "toolUse"
    model = line.message.model
  }
}
