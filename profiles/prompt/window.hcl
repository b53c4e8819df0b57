prompt "summarise" {
  description = "Instructs the model that summarises old history."
  text        = file("prose/summarise.md")
}

prompt "handover" {
  description = "Opens the message that stands in for summarised history."
  text        = file("prose/handover.md")
}

prompt "activity" {
  description = "Opens the list of steps that stands in for a summary when no model gives one."
  text        = "No summary could be made of these steps. The latest of them, without their output:"
}

prompt "pruned" {
  description = "Stands in for a tool's old output."
  text        = "[Old output, left out to save room.]"
}

prompt "interrupted" {
  description = "Stands in for the result of a call that never gave one."
  text        = "The call was interrupted before it gave a result. It may have run in part: check before repeating it."
}
