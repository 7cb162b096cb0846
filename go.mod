module linevec

go 1.27.0

require (
	github.com/klauspost/compress v1.21.0
	github.com/klauspost/cpuid/v2 v2.4.2
	github.com/zeebo/xxh3 v1.2.1
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)
