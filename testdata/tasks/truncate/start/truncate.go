package truncate

// To returns text if it has at most n characters, and otherwise its first n-1 and "…".
// n is at least 1.
func To(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return text[:n-1] + "…"
}
