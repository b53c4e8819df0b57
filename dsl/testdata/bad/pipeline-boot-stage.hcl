pipeline "p" {
  stages = ["locate", "model"] # want: no stage "locate"
}
