package dsl

import "time"

// Credential is a program that prints a secret.
type Credential struct {
	Block
	Exec Exec
	TTL  time.Duration // zero keeps it until it is refused
}
