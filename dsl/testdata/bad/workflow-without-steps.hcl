workflow "w" { # want: workflow.w needs step
}
