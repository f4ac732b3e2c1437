// Package jsonc reads JSON with comments and trailing commas, and edits it without touching the text around an edit.
package jsonc

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"
)

// Error is a fault at a place in a text. It never quotes a value, which may be a credential.
type Error struct {
	// Line and Column start at 1. Column counts bytes.
	Line, Column int
	Cause        string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// ErrorAt returns the fault at an offset of text.
func ErrorAt(text string, offset int, format string, args ...any) *Error {
	before := text[:offset]
	line, column := 1+strings.Count(before, "\n"), offset-strings.LastIndexByte(before, '\n')
	return &Error{line, column, fmt.Sprintf(format, args...)}
}

// MaxBrackets bounds how deep a parser can recurse.
const MaxBrackets = 50_000

// HasTooManyBrackets reports whether text opens more than MaxBrackets, and so should not be parsed.
func HasTooManyBrackets(text string) bool {
	return strings.Count(text, "{")+strings.Count(text, "[") > MaxBrackets
}

// Parse reads one value.
func Parse(text string) (hujson.Value, *Error) {
	parsed, err := hujson.Parse([]byte(text + "\n")) // The line break ends a comment on the last line.
	if err == nil {
		return parsed, nil
	}
	fault := &Error{Line: 1, Column: 1, Cause: err.Error()}
	// The position is only in the text.
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &fault.Line, &fault.Column)
	if inner := errors.Unwrap(err); inner != nil {
		fault.Cause = inner.Error()
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		fault.Cause = "the file ends too early; look for an unclosed bracket, quote or comment"
	case strings.HasPrefix(fault.Cause, "invalid literal"):
		fault.Cause = `this is not a value; text needs straight double quotes, one line, and \\ for each backslash`
	}
	return hujson.Value{}, fault
}

// IsBlank reports whether text has nothing but comments and space.
func IsBlank(text string) bool { return hujson.Extra(text + "\n").IsValid() }
