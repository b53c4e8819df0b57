mode "auto" {
  description = "Edits and runs freely, inside the sandbox."
  read        = "allow"
  write       = "allow"
  exec        = "allow"
  network     = "ask"
  outside     = "ask"
  sandbox     = "workspace"
}

mode "ask" {
  description = "Asks before each edit and command."
  read        = "allow"
  write       = "ask"
  exec        = "ask"
  network     = "ask"
  outside     = "ask"
  sandbox     = "workspace"
}

mode "plan" {
  description = "Looks and runs, but changes nothing."
  read        = "allow"
  write       = "deny"
  exec        = "allow"
  network     = "ask"
  outside     = "ask"
  sandbox     = "read-only"
}

mode "yolo" {
  description = "No questions and no sandbox. Your own rules still hold."
  read        = "allow"
  write       = "allow"
  exec        = "allow"
  network     = "allow"
  outside     = "allow"
  sandbox     = "off"
}

rule "secrets" {
  decision = "ask"
  reason   = "It may hold secrets."
  when     = session.mode != "yolo"
  effects  = ["read"]
  paths    = [".env", ".env.*", ".netrc", ".git-credentials", "~/.{ssh,aws,gnupg,kube,npmrc,pypirc}", "~/.config/{gh,gcloud}", "/proc/*/environ"]
  except   = [".env.{example,sample,template}", ".env/{bin,lib}"]
}

rule "own-configuration" {
  decision = "ask"
  reason   = "It decides what git or indus will run."
  when     = session.mode != "yolo"
  effects  = ["write"]
  paths    = [".git", ".indus*", ".mcp.json", "${env("INDUS_HOME", "~/.config/indus")}/*.hcl"]
}
