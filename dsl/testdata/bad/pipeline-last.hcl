pipeline "p" {
  stages = ["model", "briefing"] # want: "model" must come last
}
