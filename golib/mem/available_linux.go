package mem

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// headroom is kept under a limit at which allocation fails outright, for what nobody checks:
// thread stacks, small objects, and Go's habit of mapping 64 MiB at a time.
const headroom = 256 << 20

var (
	system  = os.DirFS("/")
	cgroups = sync.OnceValue(func() []cgroup { return findCgroups(system) })
)

// available is the bytes that the tightest of the machine, the container and ulimit leaves.
func available() float64 {
	room := machineRoom(system)
	for _, c := range cgroups() {
		room = c.clamp(system, room)
	}
	// Go's bookkeeping for a new heap area takes under 1% of it.
	return min(room, 0.99*limitRoom()-headroom)
}

func machineRoom(root fs.FS) float64 {
	info := read(root, "proc/meminfo")
	if !strings.Contains(info, "MemAvailable:") {
		return unknown
	}
	room := 1024 * (field(info, "MemAvailable:") + field(info, "SwapFree:"))
	if read(root, "proc/sys/vm/overcommit_memory") == "2" {
		room = min(room, 1024*(field(info, "CommitLimit:")-field(info, "Committed_AS:"))-headroom)
	}
	return room
}

// cgroup names the files of one control group, and the prefix of the totals in its statistics.
type cgroup struct{ limit, usage, stat, prefix string }

// clamp lowers room to what the group has left. Its file cache gives way, so that counts as free.
func (c cgroup) clamp(root fs.FS, room float64) float64 {
	limit, err := strconv.ParseFloat(read(root, c.limit), 64)
	if err != nil || limit > 1<<62 { // no limit: "max" in version 2, nearly 2⁶³ in version 1
		return room
	}
	usage, _ := strconv.ParseFloat(read(root, c.usage), 64)
	stat := read(root, c.stat)
	cache := field(stat, c.prefix+"active_file") + field(stat, c.prefix+"inactive_file")
	return min(room, limit-max(usage-cache, 0))
}

// findCgroups lists the process's memory control group and its visible ancestors, as each of
// them may have a limit.
func findCgroups(root fs.FS) (found []cgroup) {
	own := map[string]string{} // by controller; version 2 has the empty name
	for line := range strings.SplitSeq(read(root, "proc/self/cgroup"), "\n") {
		if f := strings.SplitN(line, ":", 3); len(f) == 3 {
			for controller := range strings.SplitSeq(f[1], ",") {
				own[controller] = f[2]
			}
		}
	}
	for line := range strings.Lines(read(root, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		mount, kind := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(kind) < 3 {
			continue
		}
		group, limit, usage, prefix := own[""], "memory.max", "memory.current", ""
		if kind[0] == "cgroup" && slices.Contains(strings.Split(kind[2], ","), "memory") {
			group, limit, usage, prefix = own["memory"], "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
		} else if kind[0] != "cgroup2" {
			continue
		}
		// A container's mount shows only the subtree at mount[3].
		for below := path.Join("/", strings.TrimPrefix(group, mount[3])); ; below = path.Dir(below) {
			in := func(name string) string { return path.Join(".", mount[4], below, name) }
			found = append(found, cgroup{in(limit), in(usage), in("memory.stat"), prefix})
			if below == "/" {
				break
			}
		}
	}
	return found
}

// read gives a file's trimmed text, or "" on a system that lacks it.
func read(root fs.FS, name string) string {
	b, _ := fs.ReadFile(root, name)
	return strings.TrimSpace(string(b))
}

// field gives the number after the word that starts a line, or 0.
func field(text, word string) float64 {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, word) {
			continue
		}
		if f := strings.Fields(line); len(f) > 1 && f[0] == word {
			value, _ := strconv.ParseFloat(f[1], 64)
			return value
		}
	}
	return 0
}
