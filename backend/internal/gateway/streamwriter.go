package gateway

import (
	"net/http"
	"sync"
	"time"
)

// headerDelay is how long a stream's headers wait for its first event, so that a quick answer takes one write.
const headerDelay = time.Millisecond

// keepAliveInterval is well within the minute after which proxies commonly cut a silent connection.
// Tests shorten it.
var keepAliveInterval = 15 * time.Second

// eventEnd is the last two bytes of any event, and comment an event that clients pass over.
var (
	eventEnd = [2]byte{'\n', '\n'}
	comment  = []byte(":\n\n")
)

// streamWriter writes a reply of unknown length as it comes. While that is quiet it sends the headers and,
// between events, comments.
type streamWriter struct {
	mu       sync.Mutex
	writer   http.ResponseWriter
	timer    *time.Timer
	isEvents bool
	// commentDue says that the next tick may send a comment, and tail is how the output ends.
	commentDue bool
	tail       [2]byte
	started    bool
	stopped    bool
}

// newStreamWriter returns a writer that must be stopped. Some proxies hold the headers back until the body starts, so
// a stream that a client has opened only to listen gets its first comment at once.
func newStreamWriter(w http.ResponseWriter, isEvents, listens bool) *streamWriter {
	s := &streamWriter{writer: w, isEvents: isEvents, commentDue: listens, tail: eventEnd}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.timer = time.AfterFunc(headerDelay, s.tick)
	return s
}

// write leaves the last part to go out with the end of the reply.
func (s *streamWriter) write(part []byte, isLast bool) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isLast {
		s.stopped = true
		return s.writer.Write(part)
	}
	for _, b := range part[max(0, len(part)-len(s.tail)):] {
		s.tail = [2]byte{s.tail[1], b}
	}
	if !s.started {
		s.started, s.commentDue = true, true
		s.timer.Reset(keepAliveInterval)
	}
	defer s.flush()
	return s.writer.Write(part)
}

func (s *streamWriter) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return
	}
	if s.isEvents && s.commentDue && s.tail == eventEnd {
		_, _ = s.writer.Write(comment) // As in flush.
	}
	s.flush()
	s.started, s.commentDue = true, true
	s.timer.Reset(keepAliveInterval)
}

func (s *streamWriter) flush() {
	_ = http.NewResponseController(s.writer).Flush() // A client that has gone cancels the request, which ends the body.
}

func (s *streamWriter) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
	s.timer.Stop()
}
