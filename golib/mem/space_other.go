//go:build !linux

package mem

// FitThreads does nothing where ulimit is not enforced.
func FitThreads() {}

// CheckSpace accepts every job where ulimit is not enforced.
func CheckSpace() error { return nil }
