//go:build linux

package mem

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"
)

type files map[string]string

func (f files) mount() fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range f {
		root[name] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return root
}

func TestMachineRoom(t *testing.T) {
	const info = "MemTotal: 9000000 kB\nMemFree: 1 kB\nMemAvailable:  2000000 kB\nSwapFree: 48 kB\n" +
		"CommitLimit: 4000000 kB\nCommitted_AS: 3000000 kB"
	for want, f := range map[float64]files{
		unknown:                 {},
		2000048 * 1024:          {"proc/meminfo": info, "proc/sys/vm/overcommit_memory": "0"},
		1000000*1024 - headroom: {"proc/meminfo": info, "proc/sys/vm/overcommit_memory": "2"},
	} {
		if got := machineRoom(f.mount()); got != want {
			t.Errorf("%v: got %v, want %v", f, got, want)
		}
	}
}

func TestCgroups(t *testing.T) {
	const (
		machine = 1e6
		v2      = "30 25 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"
	)
	for _, c := range []struct {
		name string
		want float64
		files
	}{
		{"none", machine, files{}},
		{"no limit", machine, files{
			"proc/self/cgroup": "0::/a", "proc/self/mountinfo": v2,
			"sys/fs/cgroup/a/memory.max": "max", "sys/fs/cgroup/a/memory.current": "10",
		}},
		{"container, whose shared memory is not cache", 1000 - 900 + 50, files{
			"proc/self/cgroup": "0::/", "proc/self/mountinfo": v2,
			"sys/fs/cgroup/memory.max": "1000", "sys/fs/cgroup/memory.current": "900",
			"sys/fs/cgroup/memory.stat": "file 450\nshmem 400\ninactive_file 30\nactive_file 20",
		}},
		{"a sibling fills the parent", 100, files{
			"proc/self/cgroup": "0::/job/step:1/task", "proc/self/mountinfo": v2,
			"sys/fs/cgroup/job/memory.max": "5000", "sys/fs/cgroup/job/memory.current": "4900",
			"sys/fs/cgroup/job/step:1/task/memory.max": "1000",
		}},
		{"version 1, nested in a mounted subtree", 700 - 600 + 7, files{
			"proc/self/cgroup": "5:cpu,cpuacct:/other\n4:hugetlb,memory:/docker/x/inner\n0::/",
			"proc/self/mountinfo": "1 0 0:1 / / rw - ext4 /dev/sda rw\n" +
				"2 1 0:2 /docker/x /cg/memory ro - cgroup cgroup rw,hugetlb,memory\n" + v2,
			"cg/memory/memory.limit_in_bytes":       "9223372036854771712",
			"cg/memory/inner/memory.limit_in_bytes": "700",
			"cg/memory/inner/memory.usage_in_bytes": "600",
			"cg/memory/inner/memory.stat":           "active_file 1\ntotal_inactive_file 3\ntotal_active_file 4",
		}},
	} {
		root, room := c.mount(), machine
		for _, group := range findCgroups(root) {
			room = group.clamp(root, room)
		}
		if room != c.want {
			t.Errorf("%s: got %v, want %v", c.name, room, c.want)
		}
	}
}

// Go dies when an allocation passes a ulimit, so each case fills a process of its own.
func TestUlimit(t *testing.T) {
	for used, resource := range map[string]int{"VmSize:": unix.RLIMIT_AS, "VmData:": unix.RLIMIT_DATA} {
		for _, size := range []int{1 << 20, 200 << 20} {
			t.Run(fmt.Sprint(used, size), func(t *testing.T) {
				if os.Getenv("MEM_TEST_CHILD") != "" {
					fillUlimit(t, resource, used, size)
					return
				}
				child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
				child.Env = append(os.Environ(), "MEM_TEST_CHILD=1")
				if out, err := child.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			})
		}
	}
}

func fillUlimit(t *testing.T, resource int, used string, size int) {
	const allowed = 1 << 30
	limit := uint64(1024*field(read(system, "proc/self/status"), used)) + allowed
	if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
		t.Fatal(err)
	}
	var (
		wg   sync.WaitGroup
		held [8][][]byte
	)
	for i := range held {
		wg.Go(func() {
			for {
				s, err := Make[byte]("a table", size)
				if errors.As(err, new(*Error)) {
					return
				}
				held[i] = append(held[i], s)
			}
		})
	}
	wg.Wait()
	total := 0
	for _, slices := range held {
		total += len(slices) * size
	}
	if total < allowed/8 || total > allowed {
		t.Errorf("made %d bytes of the %d allowed", total, allowed)
	}
}

func TestReleaseKeepsItsNeighbours(t *testing.T) {
	const lo, hi = 4097, 1<<20 - 4097
	b := bytes.Repeat([]byte{1}, 1<<20)
	Release(b[lo:hi])
	if bytes.Contains(b[:lo], []byte{0}) || bytes.Contains(b[hi:], []byte{0}) {
		t.Error("bytes outside the slice were lost")
	}
	if b[len(b)/2] != 0 {
		t.Error("the pages were not given back")
	}
}
