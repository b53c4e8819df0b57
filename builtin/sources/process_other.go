//go:build !linux && !darwin

package sources

// inspect knows no process here, so agents leave by their exit signal or their silence.
func inspect(int) (name string, parent int) { return "", 0 }
