//go:build !linux && !darwin

package snapshot

import "io/fs"

func changeTime(fs.FileInfo) int64 { return 0 }
