package probe

import (
	"regexp"
	"strings"
	"unicode"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// The most that a result quotes of a reply, and of a command's output.
const (
	excerptBytes = 300
	endingBytes  = 2000
)

// censor makes what a server said safe to store and show. It always redacts before it cuts.
type censor struct {
	redactor *strings.Replacer
	// longest is the length of the longest text that the redactor hides.
	longest int
}

func newCensor(conn model.Connection) *censor {
	return &censor{redactor: credential.Redactor(&conn), longest: credential.LongestRedacted(&conn)}
}

// text redacts, and replaces the characters that a terminal would obey or a database refuse.
func (c *censor) text(said string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		}
		return r
	}, c.redactor.Replace(said))
}

// excerpt returns the start of said, on one line.
func (c *censor) excerpt(said string) string {
	line := strings.Join(strings.Fields(c.text(said)), " ")
	if len(line) > excerptBytes {
		return strings.ToValidUTF8(line[:excerptBytes], "") + "…"
	}
	return line
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// ending returns the end of a command's output, which is where it says what went wrong.
func (c *censor) ending(output *tail) string {
	said, cut := output.read()
	said = colours.ReplaceAllString(said, "")
	text := c.text(said)
	start := max(0, len(text)-endingBytes)
	if cut { // The output may start in the middle of a value, which the redactor cannot recognise.
		start = max(start, min(len(text), len(c.text(said[:min(len(said), c.longest)]))))
	}
	text = strings.TrimSpace(strings.ToValidUTF8(text[start:], ""))
	if start > 0 {
		return "…" + text
	}
	return text
}
