// Package endurance holds only tests: those that put the whole of indus through
// many kills, a very long turn, or a soak with a random model.
package endurance
