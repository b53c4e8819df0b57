settings {
  secret_env = ["BRAVE_API_KEY"]
}

# Offered once SEARXNG_URL or BRAVE_API_KEY is set. With both, SearXNG is used.
tool "web_search" {
  description = "Search the web. Returns titles, addresses and snippets, as JSON."
  effect      = "network"
  when        = env("SEARXNG_URL", "") != "" || env("BRAVE_API_KEY", "") != ""
  param "query" { type = string }

  http {
    url     = env("SEARXNG_URL", "") != "" ? "${trimsuffix(env("SEARXNG_URL", ""), "/")}/search" : "https://api.search.brave.com/res/v1/web/search"
    query   = env("SEARXNG_URL", "") != "" ? { q = param.query, format = "json" } : { q = param.query, count = "8", result_filter = "web", text_decorations = "false" }
    headers = env("SEARXNG_URL", "") != "" ? { Accept = "application/json" } : { Accept = "application/json", X-Subscription-Token = env("BRAVE_API_KEY", "") }
  }
}
