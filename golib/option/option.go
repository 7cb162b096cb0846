// Package option lets an error name options as data, so that each interface can spell them in its
// own way: weight=None in Python is --unweighted on the command line.
//
// Pass a Name, a Setting, Settings or a Call to Errorf under %v. The error's text has Python's
// spelling, and Mentions tells where each stands in it, through any wrapping by %w.
package option

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Name is an option's name as Python has it, such as n_components.
type Name string

// A Setting is an option with a value: a number, a string, a bool, nil, or Any.
type Setting struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
}

// Any is a value that the user is to choose. Its Setting reads "source=".
var Any = struct{}{}

// Settings are given together.
type Settings []Setting

// A Call reads a file with Graph.read.
type Call struct {
	Path     string
	Settings Settings
}

func (n Name) String() string { return string(n) }

func (s Setting) String() string { return s.Name + "=" + Spell(s.Value) }

func (s Settings) String() string {
	words := make([]string, len(s))
	for i, setting := range s {
		words[i] = setting.String()
	}
	return strings.Join(words, ", ")
}

func (c Call) String() string {
	if len(c.Settings) == 0 {
		return fmt.Sprintf("Graph.read(%q)", c.Path)
	}
	return fmt.Sprintf("Graph.read(%q, %v)", c.Path, c.Settings)
}

// Spell writes a value as Python does.
func Spell(value any) string {
	switch value := value.(type) {
	case struct{}:
		return ""
	case nil:
		return "None"
	case bool:
		if value {
			return "True"
		}
		return "False"
	case string:
		return strconv.Quote(value)
	}
	return fmt.Sprint(value)
}

// A Mention is a stretch of an error's text that names options.
type Mention struct {
	Start    int      `json:"start"` // in bytes
	End      int      `json:"end"`
	Name     Name     `json:"name,omitzero"`
	Settings Settings `json:"settings,omitzero"`
	Call     bool     `json:"call,omitzero"`
}

type mentioning struct {
	error
	mentions []Mention
}

func (e *mentioning) Unwrap() error { return e.error }

// Errorf is fmt.Errorf, but remembers its arguments that are options.
func Errorf(format string, args ...any) error {
	e := &mentioning{error: fmt.Errorf(format, args...)}
	for i, arg := range args {
		var m Mention
		switch arg := arg.(type) {
		case Name:
			m.Name = arg
		case Setting:
			m.Settings = Settings{arg}
		case Settings:
			m.Settings = arg
		case Call:
			m.Settings, m.Call = arg.Settings, true
		default:
			continue
		}
		// The user's text may hold the same words, so find the place where the message changes
		// when this argument does.
		text, without := e.Error(), slices.Clone(args)
		without[i] = "\x00"
		other := fmt.Errorf(format, without...).Error()
		for m.Start < len(text) && text[m.Start] == other[m.Start] {
			m.Start++
		}
		m.End = m.Start + len(fmt.Sprint(arg))
		e.mentions = append(e.mentions, m)
	}
	return e
}

// Mentions returns the options that err names, with their places in err.Error().
func Mentions(err error) (mentions []Mention) {
	var inner []error
	switch err := err.(type) {
	case *mentioning:
		mentions = append(mentions, err.mentions...)
		inner = []error{err.error}
	case interface{ Unwrap() error }:
		inner = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		inner = err.Unwrap()
	}
	for _, wrapped := range inner {
		for _, m := range Mentions(wrapped) {
			if at := strings.LastIndex(err.Error(), wrapped.Error()); at >= 0 {
				m.Start, m.End = m.Start+at, m.End+at
				mentions = append(mentions, m)
			}
		}
	}
	return mentions
}
