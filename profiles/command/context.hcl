command "context" {
  description = "Show what fills the model's context"
  action      = "context"
}

command "compact" {
  description = "Summarise the conversation to free context"
  action      = "compact"
  hint        = "[focus]"
}

command "pin" {
  description = "Keep a text, or your last message, through compaction"
  action      = "pin"
  hint        = "[text]"
}

command "unpin" {
  description = "Drop a pin, or all of them"
  action      = "unpin"
  hint        = "[number]"
}

command "remember" {
  description = "Keep a note for later sessions, or list the notes"
  action      = "remember"
  hint        = "[note]"
}

command "forget" {
  description = "Drop a note"
  action      = "forget"
  hint        = "NOTE"
}
