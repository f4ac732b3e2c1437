package credential

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"loadout/internal/model"
)

// longCredential is the length from which a value is not in ordinary text by chance.
const longCredential = 16

// Long is credentials that can be redacted from any text without garbling it.
// The zero value has none.
type Long struct {
	forms    [][]byte
	longest  int
	redactor func() *strings.Replacer
}

// LongOf returns the long ones among some credentials.
func LongOf(credentials []string) Long {
	forms := model.SortedSet(formsOf(credentials, longCredential))
	long := Long{redactor: sync.OnceValue(func() *strings.Replacer { return hiding(forms) })}
	for _, form := range forms {
		long.forms, long.longest = append(long.forms, []byte(form)), max(long.longest, len(form))
	}
	return long
}

// Redactor returns the replacer that hides them.
func (l Long) Redactor() *strings.Replacer { return l.redactor() }

func (l Long) occursIn(data []byte) bool {
	return slices.ContainsFunc(l.forms, func(form []byte) bool { return bytes.Contains(data, form) })
}

// disguises start the escapes of JSON with which a credential can have a spelling that is none of its forms.
var disguises = [][]byte{[]byte(`\u`), []byte(`\/`), []byte(`\\`)}

// MayBeIn reports whether JSON could hold one of them. It is far cheaper than redacting.
func (l Long) MayBeIn(data []byte) bool {
	holds := func(escape []byte) bool { return bytes.Contains(data, escape) }
	return len(l.forms) > 0 && (l.occursIn(data) || slices.ContainsFunc(disguises, holds))
}

// Reader hides them in text that is too large to hold, and so to decode.
func (l Long) Reader(source io.Reader) io.Reader {
	if len(l.forms) == 0 {
		return source
	}
	return &redactingReader{Long: l, source: source}
}

type redactingReader struct {
	Long
	source io.Reader
	// unread has been redacted, but its end may be the start of a credential until the source has ended.
	unread []byte
	ended  bool
}

// Read keeps that end to itself if the source fails.
func (r *redactingReader) Read(p []byte) (int, error) {
	for !r.ended && len(r.unread) < r.longest && len(p) > 0 {
		n, err := r.source.Read(p)
		if r.ended = err == io.EOF; err != nil && !r.ended {
			return 0, err
		}
		if r.unread = append(r.unread, p[:n]...); r.occursIn(r.unread) {
			r.unread = []byte(r.Redactor().Replace(string(r.unread)))
		}
	}
	safe := len(r.unread)
	if !r.ended {
		safe = max(0, safe-(r.longest-1))
	} else if safe == 0 {
		return 0, io.EOF
	}
	n := copy(p, r.unread[:safe])
	r.unread = r.unread[:copy(r.unread, r.unread[n:])]
	return n, nil
}
