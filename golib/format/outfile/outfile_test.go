//go:build unix

package outfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func put(ctx context.Context, path, text string) error {
	return Write(ctx, path, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}

// inFolder moves to an empty folder but for the file "out".
func inFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("out", []byte("old"), 0o600), os.Chmod("out", 0o604))
}

// expect checks a file's contents, and the number of files beside it, itself included.
func expect(t *testing.T, path, text string, files int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(got) != text || len(entries) != files {
		t.Errorf("%s has %.20q among %v, want %.20q among %d files", path, got, entries, text, files)
	}
}

func TestReplacesOnlyOnSuccess(t *testing.T) {
	inFolder(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for _, failure := range []error{io.ErrShortWrite, nil} {
		err := Write(ctx, "out", func(w io.Writer) error {
			_, _ = w.Write([]byte("half"))
			if failure == nil {
				cancel()
			}
			return failure
		})
		if err == nil {
			t.Error("a failed write succeeded")
		}
		expect(t, "out", "old", 1)
	}
	long := strings.Repeat("new", 3*chunk) // several syncs
	must(t, Check("out"), Check("other"), put(t.Context(), "out", long))
	expect(t, "out", long, 1)
}

func TestSweepDeletesWhatAKilledWriterLeft(t *testing.T) {
	inFolder(t)
	for _, path := range []string{"out", "other"} {
		f, err := Create(t.Context(), path)
		must(t, err, f.Append(t.Context(), []byte("half")))
		defer f.Discard()
	}
	expect(t, "out", "old", 3)
	Sweep("out")
	expect(t, "out", "old", 2)
}

func TestPermissionsAreKeptOrFollowTheUmask(t *testing.T) {
	inFolder(t)
	defer syscall.Umask(syscall.Umask(0o027))
	for path, want := range map[string]fs.FileMode{"out": 0o604, strings.Repeat("x", 255): 0o640} {
		must(t, put(t.Context(), path, "new"))
		if info, _ := os.Stat(path); info.Mode() != want {
			t.Errorf("%s has the mode %v, want %v", path, info.Mode(), want)
		}
	}
}

func TestFollowsLinksAsTheSystemDoes(t *testing.T) {
	inFolder(t)
	must(t, os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "down"), os.Symlink("out", "link"), os.Symlink("../fresh", "a/b/up"))
	must(t, put(t.Context(), "down/../out", "beside"), put(t.Context(), "down/up", "made"))
	expect(t, "out", "old", 4)
	expect(t, "a/out", "beside", 3)
	expect(t, "a/fresh", "made", 3)
	must(t, put(t.Context(), "link", "new"))
	expect(t, "out", "new", 4)
}

func TestErrorsNameTheCallersPath(t *testing.T) {
	inFolder(t)
	must(t, os.Symlink("loop", "loop"))
	for path, want := range map[string]error{
		"": syscall.ENOENT, "missing/out": syscall.ENOENT, "missing/../out": syscall.ENOENT, "out/out": syscall.ENOTDIR,
		".": syscall.EISDIR, "folder/": syscall.EISDIR, "loop": syscall.ELOOP, strings.Repeat("x", 300): syscall.ENAMETOOLONG,
	} {
		if got, _ := errors.AsType[*fs.PathError](Check(path)); got == nil || got.Path != path || got.Err != want {
			t.Errorf("%q: got %v, want %v", path, got, want)
		}
	}
	expect(t, "out", "old", 2)
}

func TestAPipeIsWrittenInPlaceAndCanBeCancelled(t *testing.T) {
	inFolder(t)
	must(t, syscall.Mkfifo("pipe", 0o600), Check("pipe"))
	stalls := func(text string) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(20*time.Millisecond, cancel)
		if err := put(ctx, "pipe", text); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want a cancellation", err)
		}
	}
	stalls("nobody opens this")
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err, put(t.Context(), "pipe", "new"))
	defer reader.Close()
	if got, _ := io.ReadAll(reader); string(got) != "new" {
		t.Errorf("the pipe gave %q", got)
	}
	if reader.SetDeadline(time.Time{}) == nil {
		stalls(strings.Repeat("nobody reads this", 1<<18))
	}
}

func TestADescriptorIsAppendedTo(t *testing.T) {
	inFolder(t)
	file, err := os.OpenFile("out", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err, put(t.Context(), fmt.Sprint("/dev/fd/", file.Fd()), "new"), file.Close())
	expect(t, "out", "oldnew", 1)
}

func TestWhatADescriptorWritesNextComesAfterTheOutput(t *testing.T) {
	inFolder(t)
	file, err := os.Create("out")
	must(t, err, put(t.Context(), fmt.Sprint("/dev/fd/", file.Fd()), "first "))
	_, err = file.WriteString("next")
	must(t, err, file.Close())
	expect(t, "out", "first next", 1)
}
