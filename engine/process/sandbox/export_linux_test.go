package sandbox

import "testing"

// ForgetReexec makes this a program that never called Reexec, for the length of a test.
func ForgetReexec(t testing.TB) {
	canKeep.Store(false)
	t.Cleanup(func() { canKeep.Store(true) })
}

// CoverSockets makes this a kernel whose Landlock cannot refuse sockets, as far as this process knows.
func CoverSockets(t testing.TB) {
	version := landlockVersion
	landlockVersion = func() int { return min(version(), versionSockets-1) }
	t.Cleanup(func() { landlockVersion = version })
}
