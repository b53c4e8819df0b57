// Package endurance holds only tests: those that put the whole of indus, as a
// real process, through many kills or through a very long turn.
package endurance
