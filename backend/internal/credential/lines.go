package credential

import (
	"bytes"
	"io"
	"strings"
	"sync"

	"loadout/internal/model"
)

// maxLineBytes is how much of an unfinished line is held back.
const maxLineBytes = 1 << 20

// Lines passes on a command's output line by line, without a connection's sensitive values.
// It is safe for concurrent use, and never fails: a closed log must not stop the output from being read.
type Lines struct {
	out      io.Writer
	redactor func() *strings.Replacer

	mu   sync.Mutex
	held []byte
}

// NewLines returns a Lines that writes to out.
func NewLines(conn *model.Connection, out io.Writer) *Lines {
	// Each line of a key or a file is hidden by itself.
	const shortest = 16
	byLine := model.Connection{URL: conn.URL}
	for _, value := range conn.Sensitive {
		byLine.Sensitive = append(byLine.Sensitive, value)
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortest && line != value {
				byLine.Sensitive = append(byLine.Sensitive, line)
			}
		}
	}
	return &Lines{out: out, redactor: sync.OnceValue(func() *strings.Replacer { return Redactor(&byLine) })}
}

func (l *Lines) Write(output []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.held = append(l.held, output...)
	if end := bytes.LastIndexByte(output, '\n'); end >= 0 {
		l.pass(len(l.held) - len(output) + end + 1)
	} else if len(l.held) > maxLineBytes {
		l.pass(len(l.held))
	}
	return len(output), nil
}

// Flush passes on a last line that has no end.
func (l *Lines) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.held) > 0 {
		l.held = append(l.held, '\n')
		l.pass(len(l.held))
	}
}

func (l *Lines) pass(length int) {
	_, _ = io.WriteString(l.out, l.redactor().Replace(string(l.held[:length])))
	l.held = bytes.Clone(l.held[length:])
}
