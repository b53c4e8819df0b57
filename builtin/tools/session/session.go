// Package session holds the tools that act on the session itself: its task
// list, its subagents and its user.
package session

import "indus/engine/contract"

// inward is embedded by tools that touch no file, program or host.
type inward struct{}

// Reach implements contract.Tool.
func (inward) Reach(*contract.Use) (contract.Reach, error) { return contract.Reach{}, nil }
