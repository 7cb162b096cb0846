package stream

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"
)

// LineError is a fault at one line of a text.
type LineError struct {
	Line int64  // from 1
	Text string // the line or its start; may be empty
	Err  error
}

// AtLine places err at the line that text starts with.
func AtLine(line int64, text []byte, err error) *LineError {
	const most = 120
	if end := bytes.IndexAny(text, "\r\n"); end >= 0 {
		text = text[:end]
	}
	shown := string(text[:min(len(text), most)])
	if len(text) > most {
		shown += "..."
	}
	return &LineError{line, shown, err}
}

func (e *LineError) Error() string {
	if e.Text == "" {
		return fmt.Sprintf("line %d: %v", e.Line, e.Err)
	}
	return fmt.Sprintf("line %d (%q): %v", e.Line, e.Text, e.Err)
}

func (e *LineError) Unwrap() error { return e.Err }

// CountLines counts the line ends in text: LF, CRLF or CR.
func CountLines(text []byte) int64 {
	n := bytes.Count(text, []byte("\n"))
	if returns := bytes.Count(text, []byte("\r")); returns > 0 {
		n += returns - bytes.Count(text, []byte("\r\n"))
	}
	return int64(n)
}

// ErrNotText is CheckText's error for a NUL.
var ErrNotText = errors.New("byte 0x00, or one that the encoding lacks, is not text; save the file as UTF-8, plain or compressed with gzip or zstd")

// CheckText returns the first line of text that is not UTF-8 or holds a NUL, or nil.
func CheckText(text []byte) *LineError {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	start := bytes.LastIndexAny(text[:at], "\r\n") + 1
	err := fmt.Errorf("byte 0x%02X is not UTF-8 text; save the file as UTF-8, plain or compressed with gzip or zstd", text[at])
	if text[at] == 0 {
		err = ErrNotText
	}
	return AtLine(CountLines(text[:start])+1, text[start:], err)
}
