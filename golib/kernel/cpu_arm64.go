package kernel

// Go itself requires Advanced SIMD on arm64.
func native() []*Kernel { return []*Kernel{neon()} }
