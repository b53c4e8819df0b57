workflow "w" {
  step "plan" {
    prompt = "Go."
  }

  step "build" {
    prompt = step.plna.text # want: Did you mean "plan"?
    after  = [step.tests]   # want: There is no step "tests"
  }
}
