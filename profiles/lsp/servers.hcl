# A language server may run a project's build scripts, so each is sandboxed.
lsp "go" {
  run        = ["gopls"]
  extensions = [".go"]
  roots      = ["go.mod", "go.work"]
  sandbox    = "read-only"
}

lsp "typescript" {
  run        = ["typescript-language-server", "--stdio"]
  extensions = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"]
  roots      = ["tsconfig.json", "jsconfig.json", "package.json"]
  sandbox    = "read-only"
}

lsp "python" {
  run        = ["pyright-langserver", "--stdio"]
  extensions = [".py", ".pyi"]
  roots      = ["pyproject.toml", "setup.py", "requirements.txt", "pyrightconfig.json"]
  sandbox    = "read-only"
}

lsp "rust" {
  run        = ["rust-analyzer"]
  extensions = [".rs"]
  roots      = ["Cargo.toml"]
  sandbox    = "workspace"
}

lsp "c" {
  run        = ["clangd"]
  extensions = [".c", ".h", ".cc", ".cpp", ".hpp"]
  roots      = ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"]
  sandbox    = "read-only"
}
