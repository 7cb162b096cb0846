//go:build !linux && !darwin && !windows

package mem

func available() float64 { return unknown }
