section "role" {
  order = 100
  text  = session.persona
}

section "habits" {
  order = 200
  title = "How to work"
  text  = file("prose/habits.md")
}

section "tools" {
  order = 300
  title = "Tools"
  when  = length(session.tools) > 0
  text = join("", [
    contains(session.tools, tool.edit) ? file("prose/editing.md") : "",
    contains(session.tools, tool.bash) ? file("prose/shell.md") : "",
    file("prose/tools.md"),
  ])
}

section "agents" {
  order = 350
  title = "Agents for the task tool"
  when  = contains(session.tools, tool.task)
  text  = join("\n", [for a in session.agents : "- ${a.name}: ${a.description}"])
}

section "skills" {
  order = 400
  title = "Skills"
  when  = length(session.skills) > 0 && contains(session.tools, tool.read)
  text  = join("\n", concat([file("prose/skills.md")], [for s in session.skills : "- ${s.name} (${s.path}): ${s.description}"]))
}

section "instructions" {
  order = 600
  title = "The project's instructions"
  text  = join("\n\n", [for d in workspace.instructions : "From ${d.path}:\n\n${d.text}"])
}

section "memory" {
  order = 700
  title = "Notes from earlier sessions"
  text  = join("\n\n", [for d in workspace.memory : d.text])
}

section "environment" {
  order = 900
  title = "Environment"
  text  = <<-EOT
    Date: ${session.date}. System: ${workspace.os}. Permission mode: ${session.mode}.
    Working folder: ${workspace.cwd}${workspace.git ? " (git, on ${workspace.branch})" : ""}
    At the start it held: ${length(workspace.entries) > 0 ? join(" ", workspace.entries) : "nothing"}
    ${session.subagent ? file("prose/subagent.md") : session.interactive ? "" : file("prose/headless.md")}
  EOT
}
