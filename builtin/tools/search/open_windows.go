package search

import (
	"io"
	"os"
)

func openQuickly(path string) (io.ReadCloser, error) { return os.Open(path) }
