model = "local/m" # want: Put model inside a settings block
