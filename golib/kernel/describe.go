package kernel

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"
)

// Describe lists the processor, its kernels and the build, as "name: value" lines.
func Describe() string {
	var b strings.Builder
	cpu := cpuid.CPU
	fmt.Fprintf(&b, "kernels: %s\n", strings.Join(names(), " "))
	fmt.Fprintf(&b, "threads: %d\n", runtime.GOMAXPROCS(0))
	if cpu.BrandName != "" {
		fmt.Fprintf(&b, "processor: %s, %d physical cores\n", cpu.BrandName, cpu.PhysicalCores)
	}
	if cpu.Cache.L1D > 0 && cpu.Cache.L3 > 0 {
		fmt.Fprintf(&b, "caches: %d, %d and %d KiB\n", cpu.Cache.L1D>>10, cpu.Cache.L2>>10, cpu.Cache.L3>>10)
	}
	fmt.Fprintf(&b, "build: %s %s/%s\n", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return b.String()
}
