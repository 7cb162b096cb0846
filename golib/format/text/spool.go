package text

import (
	"fmt"
	"os"

	"linevec/golib/mem"
)

// spoolSize is the most words that a spool holds in memory.
const spoolSize = 1 << 20

// spool keeps the numbered words between the two passes, as a pipe cannot be read twice. A long
// text goes to a temporary file, so that memory does not grow with it.
type spool struct {
	file   *os.File
	stored int64 // words in the file
	recent []int32
}

func (s *spool) len() int64 { return s.stored + int64(len(s.recent)) }

func (s *spool) write(words []int32) (err error) {
	if s.recent = append(s.recent, words...); len(s.recent) < spoolSize {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "linevec-words-"); err != nil {
			return fmt.Errorf("a long text needs a temporary file: %w", err)
		}
		os.Remove(s.file.Name()) // where the system allows it, so that a kill leaves nothing
	}
	if _, err = s.file.Write(mem.Bytes(s.recent)); err != nil {
		return fmt.Errorf("a long text needs 4 bytes a word of temporary space: %w", err)
	}
	s.stored, s.recent = s.len(), s.recent[:0]
	return nil
}

// read fills words from position at.
func (s *spool) read(words []int32, at int64) error {
	n := min(max(s.stored-at, 0), int64(len(words)))
	copy(words[n:], s.recent[max(at-s.stored, 0):])
	if n == 0 {
		return nil
	}
	_, err := s.file.ReadAt(mem.Bytes(words[:n]), 4*at)
	return err
}

func (s *spool) close() {
	if s.file != nil {
		s.file.Close()
		os.Remove(s.file.Name())
	}
}
