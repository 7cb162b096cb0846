//go:build unix

package main

/*
#include <sys/resource.h>

static struct rlimit open_files;
static int saved;

// The priority puts this before the constructor that starts Go.
__attribute__((constructor(101))) static void save_open_files(void) {
  saved = getrlimit(RLIMIT_NOFILE, &open_files) == 0;
}

static void restore_open_files(void) {
  if (saved) setrlimit(RLIMIT_NOFILE, &open_files);
}
*/
import "C"

import "linevec/golib/mem"

func init() {
	// Go raises the limit on open files as it starts. The process is not ours, and a host that
	// uses select depends on the low one.
	C.restore_open_files()
	mem.FitThreads()
}
