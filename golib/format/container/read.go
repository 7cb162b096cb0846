package container

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"linevec/golib/format/outfile"
	"linevec/golib/mem"
)

// File is an open container whose header and size have been checked.
type File struct {
	Header
	Kind    string
	Version int
	Starts  []int // where each array is in the file

	name string
	in   io.ReaderAt
}

// Kind returns the kind of the container at path, or "" for anything else. It reads no stream.
func Kind(path string) string {
	if outfile.IsStream(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := readPrefix(file)
	return start.kind()
}

// Open reads the header of a file of that kind, whose version is at most newest. Close it.
func Open(path, kind string, newest int) (*File, error) {
	if outfile.IsStream(path) {
		return nil, fmt.Errorf("%s is a pipe or a device, but a saved %s must be a regular file", path, kind)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{Kind: kind, name: path, in: file}
	info, err := file.Stat()
	if err == nil {
		err = f.readHeader(int(info.Size()), newest)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// View is Open for a file that is in memory, or mapped. Its arrays' Data are parts of image.
func View(name string, image []byte, kind string, newest int) (*File, error) {
	f := &File{Kind: kind, name: name, in: bytes.NewReader(image)}
	if err := f.readHeader(len(image), newest); err != nil {
		return nil, err
	}
	for i, start := range f.Starts {
		f.Arrays[i].Data = image[start:][:f.Arrays[i].Size()]
	}
	return f, nil
}

// Close lets go of the file. The arrays stay.
func (f *File) Close() {
	if file, ok := f.in.(io.Closer); ok {
		_ = file.Close()
	}
}

// Read fills the arrays and checks them against the checksum. It allocates each Data that the
// caller has not supplied. For a View it only checks.
func (f *File) Read(ctx context.Context) (err error) {
	var fill func(array, lo, hi int) error
	if file, ok := f.in.(*os.File); ok {
		if err := f.allocate(); err != nil {
			return err
		}
		fill = func(array, lo, hi int) error {
			_, err := file.ReadAt(f.Arrays[array].Data[lo:hi], int64(f.Starts[array]+lo))
			if err == io.EOF {
				return fmt.Errorf("%s was truncated while it was being read", f.name)
			}
			return err
		}
	}
	sum, err := checksum(ctx, f.Arrays, fill)
	if err == nil && sum != f.Checksum {
		return f.Damaged(errors.New("its contents fail their checksum"))
	}
	return err
}

// CheckMemory refuses arrays without Data that would not all fit in memory.
func (f *File) CheckMemory() error {
	need := 0
	for _, a := range f.Arrays {
		need += a.Size() - len(a.Data)
	}
	return mem.Check("the "+f.Kind+" in "+f.name, float64(need))
}

func (f *File) allocate() (err error) {
	if err := f.CheckMemory(); err != nil {
		return err
	}
	for i := range f.Arrays {
		if a := &f.Arrays[i]; a.Data == nil {
			words, err := mem.Make[uint64](a.Name, (a.Size()+7)/8) // aligned for any type
			if err != nil {
				return err
			}
			a.Data = mem.Bytes(words)[:a.Size()]
		} else if len(a.Data) != a.Size() {
			return f.Damaged(fmt.Errorf("the array %s has %d bytes, and should have %d", a.Name, a.Size(), len(a.Data)))
		}
	}
	return nil
}

// Find returns the array of that name, or nil.
func (f *File) Find(name string) *Array {
	for i := range f.Arrays {
		if f.Arrays[i].Name == name {
			return &f.Arrays[i]
		}
	}
	return nil
}

// Damaged words a fault of the file's contents.
func (f *File) Damaged(cause error) error { return fmt.Errorf("%s is damaged: %w", f.name, cause) }

func readPrefix(in io.ReaderAt) (start prefix, err error) {
	raw := make([]byte, binary.Size(start))
	if _, err = in.ReadAt(raw, 0); err == io.EOF {
		err = nil // the caller knows the size
	}
	_, _ = binary.Decode(raw, binary.LittleEndian, &start)
	return start, err
}

func (p prefix) kind() string {
	if string(p.Magic[:]) != magic {
		return ""
	}
	return strings.ToValidUTF8(strings.TrimRight(string(p.Kind[:]), "\x00"), "?")
}

func (f *File) readHeader(size, newest int) error {
	start, err := readPrefix(f.in)
	position := binary.Size(start)
	switch {
	case err != nil:
		return err
	case size < position && strings.HasPrefix(magic, string(start.Magic[:min(size, len(magic))])):
		return fmt.Errorf("%s is truncated: it has only %d bytes", f.name, size)
	case start.kind() == "":
		return fmt.Errorf("%s is not a %s saved by linevec", f.name, f.Kind)
	case start.kind() != f.Kind:
		return fmt.Errorf("%s holds a linevec %s, not a %s", f.name, strings.Trim(fmt.Sprintf("%q", start.kind()), `"`), f.Kind)
	case int(start.Version) > newest:
		return fmt.Errorf("%s was saved by a newer linevec: it is a version %d %s, and this one reads up to version %d. Upgrade linevec",
			f.name, start.Version, f.Kind, newest)
	case start.Version == 0 || start.HeaderSize > maxHeader:
		return f.Damaged(fmt.Errorf("it claims version %d and a header of %d bytes", start.Version, start.HeaderSize))
	case size < position+int(start.HeaderSize):
		return fmt.Errorf("%s is truncated: it ends inside its header", f.name)
	}
	f.Version = int(start.Version)
	text := make([]byte, start.HeaderSize)
	if _, err := io.ReadFull(io.NewSectionReader(f.in, int64(position), maxHeader), text); err != nil {
		return f.Damaged(err)
	}
	if crc32.ChecksumIEEE(text) != start.HeaderCRC {
		return f.Damaged(errors.New("its header fails its checksum"))
	}
	if err := f.parse(text); err != nil {
		return f.Damaged(fmt.Errorf("its header is malformed (%v)", err))
	}
	return f.layOut(position+len(text), size)
}

func (f *File) parse(text []byte) error {
	if err := json.Unmarshal(text, &f.Header, Lenient); err != nil {
		return err
	}
	if f.Version == 1 { // the checksum was in meta, under a name for each kind
		var old struct{ Checksum, Fingerprint string }
		err := json.Unmarshal(f.Meta, &old, Lenient, json.MatchCaseInsensitiveNames(true))
		f.Checksum = cmp.Or(old.Checksum, old.Fingerprint)
		return err
	}
	return nil
}

// layOut finds where the arrays start, and checks that they and zeros fill the rest of the file.
func (f *File) layOut(position, size int) error {
	const limit = 1 << 52 // sizes are multiplied as float64, which is exact below this
	seen := map[string]bool{}
	for _, a := range f.Arrays {
		bytes := float64(itemSizes[a.Type])
		sound := bytes > 0 && len(a.Shape) <= 8 && !seen[a.Name]
		for _, n := range a.Shape {
			sound, bytes = sound && n >= 0, bytes*float64(max(n, 1))
		}
		if !sound || float64(position)+bytes > limit {
			return f.Damaged(fmt.Errorf("its header lists an impossible array, %.40q", a.Name))
		}
		var gap [alignment]byte
		n, _ := f.in.ReadAt(gap[:padding(position)], int64(position))
		if gap != [alignment]byte{} {
			return f.Damaged(fmt.Errorf("the %d bytes before the array %.40q are not zeros", n, a.Name))
		}
		position += padding(position)
		f.Starts, seen[a.Name] = append(f.Starts, position), true
		position += a.Size()
	}
	if size < position {
		return fmt.Errorf("%s is truncated: it has %d bytes, and should have %d", f.name, size, position)
	} else if size > position {
		return f.Damaged(fmt.Errorf("it has %d bytes, and should have %d", size, position))
	}
	return nil
}
