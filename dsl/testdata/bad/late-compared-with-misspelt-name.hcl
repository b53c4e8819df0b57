hook "guard" {
  on  = "tool:before"
  run = ["guard"]
  when = anytrue([
    event.tool == "Bash",                   # want: Did you mean "bash"?
    "wirte" != event.effect,                # want: Did you mean "write"?
    event.name == "PreToolUse",             # want: never holds
    session.mode != "yollo",                # want: Did you mean "yolo"?
    contains(session.tools, "edti"),        # want: Did you mean "edit"?
    contains(["read", "Edit"], event.tool), # want: Did you mean "edit"?
    event.tool == "bash" || event.tool == "" || event.effect == "",
    event.tool == "mcp__tracker__search" || event.tool == "of_another_repository",
  ])
}
