workflow "w" {
  step "review" {
    for_each = ["a", "b"]
    prompt   = each.value
    output   = object({ blocking = bool })
  }

  step "fix" {
    when   = anytrue([for r in step.review : r.output.bloking]) # want: Did you mean "blocking"?
    prompt = "Go."
  }
}
