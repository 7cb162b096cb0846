//go:build !linux

package graph

// canReplace is false where mem.Release gives nothing back.
func canReplace(int) bool { return false }
