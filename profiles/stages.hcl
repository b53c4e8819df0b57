pipeline "turn" {
  stages = ["sandbox", "briefing", "compaction", "tools", "title", "check-work", "finish-todos", "wrap-up", "model"]
}

pipeline "ephemeral" {
  extends = pipeline.turn
  stages  = [for name in super.stages : name if name != "title"]
}

stage "sandbox" { builtin = "sandbox" }
stage "briefing" { builtin = "briefing" }
stage "compaction" { builtin = "compaction" }
stage "tools" { builtin = "tools" }
stage "title" { builtin = "title" }
stage "model" { builtin = "model" }

# The habits. The first two leave room for a call and a new answer.

stage "check-work" {
  on    = "reply"
  when  = reply.text != "" && session.habits && length(reply.calls) == 0 && turn.steps_left > 1 && turn.budget_used < 0.85 && length(turn.changed) > 0 && !turn.checked
  say   = file("prose/check-work.md")
  limit = 1
}

stage "finish-todos" {
  on    = "reply"
  when  = reply.text != "" && session.habits && length(reply.calls) == 0 && turn.steps_left > 1 && turn.budget_used < 0.85 && length(turn.todos) > 0 && turn.step > 1 && session.mode != "plan"
  say   = file("prose/finish-todos.md")
  limit = 1
}

stage "wrap-up" {
  when  = session.habits && turn.steps_left > 0 && (turn.steps_left < 3 || turn.budget_used > 0.85)
  say   = file("prose/wrap-up.md")
  limit = 1
}
