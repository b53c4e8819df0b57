settings {
  model = "scripted/example"
}

tool "count" {
  description = "Count the words of a text."
  builtin     = "word_count"
  effect      = "read"
  param "text" { type = string }
}

provider "scripted" {
  api = "script"
  reply {
    call "count" { text = "Go supplies verbs" }
  }
  reply { text = "It has three words." }
}
