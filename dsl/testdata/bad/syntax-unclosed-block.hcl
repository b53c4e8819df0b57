agent "a" { # want: no closing brace
