package credential

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"loadout/internal/model"
)

// shownBytes is the most that is shown of a command's output.
const shownBytes = 2000

// Tail keeps the end of a command's output, however much it writes, since that is where it says what went wrong.
// It is safe for concurrent use.
type Tail struct {
	conn *model.Connection
	// longest is the length of the longest text that is redacted.
	longest int

	mu   sync.Mutex
	kept []byte
	cut  bool
}

// NewTail returns a Tail that hides a connection's sensitive values.
func NewTail(conn *model.Connection) *Tail { return &Tail{conn: conn, longest: longestRedacted(conn)} }

func (t *Tail) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// It leaves something to show after the longest value, and after colours.
	size := 2*t.longest + 4*shownBytes
	if t.kept = append(t.kept, output...); len(t.kept) > 2*size {
		t.kept, t.cut = append(make([]byte, 0, 2*size), t.kept[len(t.kept)-size:]...), true
	}
	return len(output), nil
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// String returns the end of the output, safe to store and to show. It redacts before it cuts.
func (t *Tail) String() string {
	t.mu.Lock()
	raw, cut := colours.ReplaceAllString(string(t.kept), ""), t.cut
	t.mu.Unlock()
	redactor := Redactor(t.conn)
	text := Printable(redactor.Replace(raw))
	start := max(0, len(text)-shownBytes)
	if cut { // The output may start in the middle of a value, which the redactor cannot recognise.
		start = max(start, min(len(text), len(Printable(redactor.Replace(raw[:min(len(raw), t.longest)])))))
	}
	text = strings.TrimSpace(strings.ToValidUTF8(text[start:], ""))
	if start > 0 {
		return "…" + text
	}
	return text
}

// Printable replaces the characters that a terminal would obey or a database refuse.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
