//go:build !unix

package stream

import "os"

// readable cannot poll here, so a cancellation acts when the pipe next delivers or closes.
func readable(*os.File) bool { return true }
