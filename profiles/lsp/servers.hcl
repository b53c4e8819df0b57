# A language server may run a project's build scripts, so each is sandboxed.
lsp "go" {
  run        = ["gopls"]
  extensions = [".go"]
  roots      = ["go.mod", "go.work"]
  packages   = ["*.go"]
  restart_on = ["go.sum", "vendor", "vendor/modules.txt"]
  sandbox    = "read-only"
}

lsp "typescript" {
  run        = ["typescript-language-server", "--stdio"]
  extensions = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"]
  roots      = ["tsconfig.json", "jsconfig.json", "package.json"]
  packages   = ["index.*"]
  restart_on = ["node_modules", "node_modules/.package-lock.json", "node_modules/.modules.yaml", "tsconfig.*.json"]
  sandbox    = "read-only"

  # TypeScript 7 has no tsserver, and is a language server itself.
  alternative {
    run    = ["tsc", "--lsp", "--stdio"]
    local  = ["node_modules/typescript/bin", "node_modules/.bin"]
    unless = "../lib/tsserver.js"
  }
}

lsp "python" {
  run        = ["pyright-langserver", "--stdio"]
  extensions = [".py", ".pyi"]
  roots      = ["pyproject.toml", "setup.py", "requirements.txt", "pyrightconfig.json"]
  packages   = ["__init__.*"]
  restart_on = [".venv/lib/*/site-packages", "venv/lib/*/site-packages"]
  sandbox    = "read-only"

  # pyright sees only an environment that is active. Naming its python would run a program that a clone may have brought.
  options = {
    python = {
      analysis = {
        autoSearchPaths = true
        extraPaths      = [".venv/lib/*/site-packages", "venv/lib/*/site-packages"]
      }
    }
  }
}

lsp "rust" {
  run        = ["rust-analyzer"]
  extensions = [".rs"]
  roots      = ["Cargo.toml"]
  packages   = ["mod.rs", "lib.rs"]
  sandbox    = "workspace"
}

lsp "c" {
  run        = ["clangd"]
  extensions = [".c", ".h", ".cc", ".cpp", ".hpp"]
  roots      = ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"]
  restart_on = ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt"]
  sandbox    = "read-only"
}
