workflow "deliver" {
  description = "Plan a change, build it on a branch of its own, and review it from three sides."

  param "task" {
    type        = string
    description = "The change to make."
  }

  step "plan" {
    agent  = agent.plan
    prompt = "Plan this change. Another agent will build it from your plan alone.\n\n${param.task}"
  }

  step "build" {
    agent    = agent.build
    prompt   = "Make this change, and check it.\n\n${param.task}\n\nThe plan:\n\n${step.plan.text}"
    approve  = true
    worktree = true
  }

  step "review" {
    for_each = ["correctness", "security", "tests"]
    agent    = agent.review
    prompt   = "Review this diff for ${each.value}. It is not applied to the files here.\n\nIts purpose: ${param.task}\n\n${step.build.diff}"
  }
}
