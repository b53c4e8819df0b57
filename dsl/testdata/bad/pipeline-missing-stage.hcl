pipeline "p" {
  stages = ["briefing"] # want: needs the stage "model"
}
