pipeline "p" {
  stages = ["tools", "briefing", "model"] # want: "tools" must come after "briefing"
}
