package kernel

import "golang.org/x/sys/cpu"

func native() []*Kernel {
	switch {
	case !cpu.X86.HasAVX || !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512VL:
		return []*Kernel{avx512(), avx2()}
	}
	return []*Kernel{avx2()}
}
