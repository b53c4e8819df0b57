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
