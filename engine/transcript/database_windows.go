package transcript

import "os"

// abandon lets go of a file that bbolt cannot be trusted to close.
func abandon(file *os.File) { file.Close() }

// syncDir does nothing: Windows cannot sync a folder, and NTFS journals its names.
func syncDir(string) error { return nil }
