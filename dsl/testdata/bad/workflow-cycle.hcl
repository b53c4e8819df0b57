workflow "w" {
  step "a" { # want: a → b → a
    prompt = step.b.text
  }

  step "b" {
    after  = [step.a]
    prompt = "Go."
  }
}
