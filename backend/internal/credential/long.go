package credential

import (
	"bytes"
	"io"
	"slices"

	"loadout/internal/model"
)

// longCredential is the length from which a value is not in ordinary text by chance.
const longCredential = 16

// Long is credentials that can be redacted from any text without garbling it.
// The zero value has none.
type Long struct {
	forms [][]byte
	// sieve is nil if there are no forms.
	sieve *sieve
}

// LongOf returns the long ones among some credentials.
func LongOf(credentials []string) Long { return Long{}.With(credentials) }

// IsLong reports whether a credential is one that a Long would take.
func IsLong(credential string) bool { return len(credential) >= longCredential }

// With returns them and the long ones among some more.
func (l Long) With(credentials []string) Long {
	l.forms = slices.Clip(l.forms)
	for _, form := range model.SortedSet(formsOf(credentials, longCredential)) {
		l.forms = append(l.forms, []byte(form))
	}
	if len(l.forms) > 0 {
		l.sieve = newSieve(l.forms)
	}
	return l
}

// Size returns about how many bytes they take.
func (l Long) Size() int { return model.SizeOf(l) }

// In reports whether a text holds one of them, under any of JSON's escapes. It is far cheaper than redacting.
func (l Long) In(data []byte) bool {
	return l.sieve != nil && (l.occursIn(data) || hasDisguise(data) && l.occursIn(unescape(data)))
}

func (l Long) occursIn(data []byte) bool {
	part := l.sieve.narrow(data)
	data = data[part.start:part.end]
	return slices.ContainsFunc(l.forms, func(form []byte) bool { return bytes.Contains(data, form) })
}

// span is a part of a text.
type span struct{ start, end int }

// find returns where they are in a text, in order. Those that overlap make one span.
func (l Long) find(data []byte) []span {
	if l.sieve == nil {
		return nil
	}
	spans := l.occurrences(data)
	if hasDisguise(data) {
		spans = merge(append(spans, escapedSpans(data, l.occurrences(unescape(data)))...))
	}
	return spans
}

func (l Long) occurrences(data []byte) (spans []span) {
	part := l.sieve.narrow(data)
	for _, form := range l.forms {
		for from := part.start; ; {
			i := bytes.Index(data[from:part.end], form)
			if i < 0 {
				break
			}
			from += i + len(form)
			spans = append(spans, span{from - len(form), from})
		}
	}
	return merge(spans)
}

func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	merged := spans[:0]
	for _, next := range spans {
		if last := len(merged) - 1; last >= 0 && next.start < merged[last].end {
			merged[last].end = max(merged[last].end, next.end)
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// Hide redacts them from a text that need not be valid JSON, and keeps every other byte. It may return data itself.
func (l Long) Hide(data []byte) []byte {
	spans := l.find(data)
	if len(spans) == 0 {
		return data
	}
	return appendHidden(make([]byte, 0, len(data)), data, spans)
}

func appendHidden(out, data []byte, spans []span) []byte {
	copied := 0
	for _, hidden := range spans {
		out = append(append(out, data[copied:hidden.start]...), Redacted...)
		copied = hidden.end
	}
	return append(out, data[copied:]...)
}

// Reader is Hide for text that is too large to hold.
func (l Long) Reader(source io.Reader) io.Reader {
	if l.sieve == nil {
		return source
	}
	return &redactingReader{Long: l, source: source}
}

type redactingReader struct {
	Long
	source io.Reader
	// undecided is as the source gave it, since what comes next may make a credential of it, or a longer one.
	undecided []byte
	// ready has been redacted.
	ready bytes.Buffer
	ended bool
}

// Read keeps what is undecided to itself if the source fails.
func (r *redactingReader) Read(p []byte) (int, error) {
	for r.ready.Len() == 0 && !r.ended && len(p) > 0 {
		n, err := r.source.Read(p)
		if r.ended = err == io.EOF; err != nil && !r.ended {
			return 0, err
		}
		r.undecided = append(r.undecided, p[:n]...)
		r.decide()
	}
	return r.ready.Read(p)
}

// decide redacts all but the end of the text, within which a credential may have only begun.
func (r *redactingReader) decide() {
	cut, margin := len(r.undecided), r.sieve.longest*longestEscape
	if !r.ended {
		// Waiting for twice the margin keeps the work linear, however little each read brings.
		if cut < 2*margin {
			return
		}
		cut = startOfEscape(r.undecided, cut-margin)
	}
	spans := r.find(r.undecided)
	spans = slices.DeleteFunc(spans, func(s span) bool { return s.start >= cut })
	if last := len(spans) - 1; last >= 0 && spans[last].end > cut {
		if spans[last].start >= cut-margin && spans[last].start > 0 {
			cut, spans = spans[last].start, spans[:last] // It may yet overlap another.
		} else {
			cut = spans[last].end
		}
	}
	r.ready.Write(appendHidden(r.ready.AvailableBuffer(), r.undecided[:cut], spans))
	r.undecided = r.undecided[:copy(r.undecided, r.undecided[cut:])]
}
