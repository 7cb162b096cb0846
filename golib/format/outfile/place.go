package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// These name whatever a descriptor is open on, which a shell may be appending to.
var descriptor = regexp.MustCompile(`^(/dev/std(out|err)|/(dev|proc/[\w-]+)/fd/\d+)$`)

// IsStream reports whether path is a pipe, a device or an open descriptor, which is written in
// place and never replaced.
func IsStream(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil && descriptor.MatchString(absolute) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Sweep deletes the hidden files that killed writers of path have left. No other may be at work.
func Sweep(path string) {
	destination, err := resolve(path)
	if err != nil {
		return
	}
	folder := filepath.Dir(destination)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), hiddenPrefix(destination)) {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// resolve finds the file that opening path would write, which need not exist. It cleans no path
// before its links are followed: link/.. is not the folder that holds link.
func resolve(path string) (string, error) {
	info, err := os.Stat(path) // this also refuses a loop of links
	folder, name := filepath.Split(path)
	switch {
	case path == "":
		return "", syscall.ENOENT
	case name == "" || err == nil && info.IsDir():
		return "", syscall.EISDIR
	case err == nil:
		if err := checkWritable(path); err != nil { // renaming would get round a read-only file
			return "", err
		}
		return filepath.EvalSymlinks(path)
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	if target, err := os.Readlink(path); err == nil {
		if !filepath.IsAbs(target) {
			target = folder + target
		}
		return resolve(target)
	}
	folder, err = filepath.EvalSymlinks(folder + ".")
	return filepath.Join(folder, name), err
}

// hiddenPrefix has a hash in place of the name, which may be as long as a name can be.
func hiddenPrefix(destination string) string {
	return fmt.Sprintf(".linevec-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(destination))))
}

func createBeside(destination string) (*os.File, error) {
	name := filepath.Join(filepath.Dir(destination), hiddenPrefix(destination)+rand.Text()[:12])
	old, err := os.Stat(destination)
	if err != nil {
		return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil { // not every user may give a file away, and not every file system has modes
		copyOwner(file, old)
		_ = file.Chmod(old.Mode())
	}
	return file, err
}
