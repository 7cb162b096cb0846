package main

import (
	"sync"
	"sync/atomic"
	"time"
)

// The running calls' cancel flags. One goroutine polls them all, since waking a goroutine for each
// call would take longer than a small call's work.
var watcher = struct {
	sync.Mutex
	flags   map[*int64]func()
	polling bool
}{flags: map[*int64]func(){}}

// watch calls cancel within milliseconds of the flag being set. After stop it never reads the flag.
func watch(flag *int64, cancel func()) (stop func()) {
	if atomic.LoadInt64(flag) != 0 {
		cancel()
	}
	watcher.Lock()
	defer watcher.Unlock()
	watcher.flags[flag] = cancel
	if !watcher.polling {
		watcher.polling = true
		go poll()
	}
	return func() {
		watcher.Lock()
		defer watcher.Unlock()
		delete(watcher.flags, flag)
	}
}

// poll ends when it finds no call running.
func poll() {
	for busy := true; busy; {
		time.Sleep(4 * time.Millisecond)
		watcher.Lock()
		for flag, cancel := range watcher.flags {
			if atomic.LoadInt64(flag) != 0 {
				cancel()
			}
		}
		busy = len(watcher.flags) > 0
		watcher.polling = busy
		watcher.Unlock()
	}
}
