//go:build !linux

package mem

func available() float64 { return 1 << 40 }

func adviseHuge([]byte) {}
func adviseFree([]byte) {}
