command "model" {
  description = "Switch model"
  action      = "set_model"
  hint        = "[name]"
}

command "agent" {
  description = "Switch agent"
  action      = "set_agent"
  hint        = "[name]"
}

command "mode" {
  description = "Switch what the agent may do unasked"
  action      = "set_mode"
  hint        = "[name]"
}

command "thinking" {
  description = "Set how hard the model thinks"
  action      = "set_thinking"
  hint        = "[level]"
}
