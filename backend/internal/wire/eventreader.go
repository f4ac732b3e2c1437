package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// maxFieldBytes bounds an event's name, ID and retry. Comments, which may be padding, are of any length.
const maxFieldBytes = 8 << 10

// usualLineBytes is enough for most lines that are not data.
const usualLineBytes = 128

// bufferBytes is small because every open stream holds it, and the source has a buffer of its own.
const bufferBytes = 1 << 10

// ErrLongField says that an event has an overlong name or ID.
var ErrLongField = errors.New("an event has a name or ID of over 8 KiB")

// EventReader splits a text/event-stream into events, and reads the data of each as a stream, so that an event
// may be of any size. The lines of an event's data are joined with spaces, which mean the same in JSON.
//
// The gateway writes events afresh from what this reads. So a client cannot find an event that was not inspected,
// whatever it makes of odd line ends or field names.
type EventReader struct {
	input  watchedReader
	source *bufio.Reader
	event  Event
	// started is set once the place for a byte-order mark has passed.
	started bool
	// afterCR is set when a line feed would belong to the last line end.
	afterCR bool
	// inData is set inside a line of data, and ended at the end of an event.
	inData, ended bool
}

// NewEventReader reads events from source.
func NewEventReader(source io.Reader) *EventReader {
	r := &EventReader{input: watchedReader{Reader: source}}
	r.source = bufio.NewReaderSize(&r.input, bufferBytes)
	return r
}

// watchedReader shows the end of a source, which a bufio.Reader keeps to itself until it is asked for more.
type watchedReader struct {
	io.Reader
	ended bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ended = w.ended || errors.Is(err, io.EOF)
	return n, err
}

// Exhausted reports, without waiting, whether the stream is known to have ended and all of it has been read.
func (r *EventReader) Exhausted() bool { return r.input.ended && r.source.Buffered() == 0 }

// Next waits for the next event to start, after the last was read to its end. It returns io.EOF if there is none.
func (r *EventReader) Next() error {
	r.event, r.ended = Event{}, false
	if !r.started {
		r.started = true
		if first, _, err := r.source.ReadRune(); err != nil {
			return err
		} else if first != '\uFEFF' {
			_ = r.source.UnreadRune() // It follows a ReadRune.
		}
	}
	_, err := r.available()
	return err
}

// Event returns the fields of the current event that have been read. More may follow its data.
func (r *EventReader) Event() Event { return r.event }

// Read reads the current event's data. It returns io.EOF at the end of the event,
// and io.ErrUnexpectedEOF if the stream ends in the middle of a line.
func (r *EventReader) Read(p []byte) (int, error) {
	for len(p) > 0 && !r.inData {
		if r.ended {
			return 0, io.EOF
		}
		continued := r.event.HasData
		if err := r.startLine(); err != nil {
			return 0, err
		}
		if r.inData && continued {
			return copy(p, " "), nil
		}
	}
	part, last, err := r.linePart(len(p))
	r.inData = r.inData && !last
	return copy(p, part), err
}

// startLine reads a line up to its data, or all of it if it is another kind.
func (r *EventReader) startLine() error {
	// Some servers close the stream where the last blank line should be, and some clients forgive them.
	if _, err := r.available(); errors.Is(err, io.EOF) {
		r.ended = true
		return nil
	} else if err != nil {
		return err
	}
	line := make([]byte, 0, usualLineBytes)
	for last := false; !last; {
		// Byte by byte until the line cannot be data, so that none of the data is taken here.
		limit := maxFieldBytes
		if len(line) < len(dataField) {
			limit = 1
		}
		part, ends, err := r.linePart(limit)
		if err != nil {
			return err
		}
		line, last = append(line, part...), ends
		if len(line) > maxFieldBytes {
			if isKept(line) {
				return ErrLongField
			}
			line = line[:len("retry:")] // That is enough to tell what it is not.
		}
		if string(line) == dataField {
			r.inData, r.event.HasData = true, true
			if next, _ := r.source.Peek(1); string(next) == " " {
				_, _ = r.source.Discard(1) // It is buffered.
			}
			return nil
		}
	}
	// A comment between events keeps the stream alive, so it goes out without waiting for a blank line.
	r.ended = len(line) == 0 || line[0] == ':' && r.event == Event{}
	r.event.set(string(line))
	return nil
}

// linePart takes up to limit bytes of the current line, and says whether the line ends there.
func (r *EventReader) linePart(limit int) (part []byte, last bool, err error) {
	if part, err = r.available(); errors.Is(err, io.EOF) {
		return nil, false, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, false, err
	}
	part = part[:min(len(part), limit)]
	taken := len(part)
	for _, lineEnd := range []byte("\n\r") {
		if i := bytes.IndexByte(part, lineEnd); i >= 0 {
			part, taken, last, r.afterCR = part[:i], i+1, true, lineEnd == '\r'
		}
	}
	_, _ = r.source.Discard(taken) // They are buffered.
	return part, last, nil
}

// available waits for input and returns all that has arrived.
func (r *EventReader) available() ([]byte, error) {
	next, err := r.source.Peek(1)
	if err != nil {
		return nil, err
	}
	if r.afterCR {
		r.afterCR = false
		if next[0] == '\n' {
			_, _ = r.source.Discard(1) // It is buffered.
			return r.available()
		}
	}
	return r.source.Peek(r.source.Buffered())
}
