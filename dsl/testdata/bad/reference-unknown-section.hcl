agent "a" {
  briefing = ["habits"] # want: There is no section "habits"
}
