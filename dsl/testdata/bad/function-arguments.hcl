section "s" {
  text = join(session.tools, ", ") # want: string required
}
