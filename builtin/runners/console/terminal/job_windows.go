package terminal

const defaultEditor = "notepad"

// stopJob does nothing: Windows has no job control.
func stopJob() {}
