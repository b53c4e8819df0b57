settings {
  thinking = "low"
}

settings {
  thinking = "high" # want: settings.thinking is already declared
}
