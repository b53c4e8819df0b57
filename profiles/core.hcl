settings {
  agent  = agent.build
  mode   = mode.auto
  theme  = "dusk"
  office = "loft"
  motion = "full"

  compaction {
    auto      = true
    threshold = 0.8
    keep      = 0.25
  }

  subagents {
    depth    = 2
    parallel = 20
    per_turn = 100
  }

  undo {
    quota_mb    = 1024
    max_file_mb = 10
  }
}

pipeline "turn" { stages = ["sandbox", "briefing", "compaction", "tools", "title", "model"] }
pipeline "ephemeral" { stages = ["sandbox", "briefing", "tools", "model"] }

runner "oneshot" {
  builtin  = "oneshot"
  priority = 30
  accepts  = invocation.print || invocation.json || !(invocation.terminal || invocation.plain)
}
