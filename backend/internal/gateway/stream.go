package gateway

import (
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// stream is an event stream as the client gets it.
type stream struct {
	call   *call
	events *wire.EventReader
	// ready is output that the client has yet to get: at most an event's start, data and end, which parts holds.
	ready net.Buffers
	parts [3][]byte
	// large is the data of an event that is passing through, and largeStart what went before it.
	large      io.Reader
	largeStart wire.Event
	// lastEvent is the server's ID of the event after which the client can ask for the rest.
	lastEvent string
	ended     bool
}

func newStream(c *call, source io.Reader) *stream {
	return &stream{call: c, events: wire.NewEventReader(source), lastEvent: c.resumedAfter()}
}

// Read with no room returns once there is something to read.
func (s *stream) Read(p []byte) (int, error) {
	for len(s.ready) == 0 {
		if s.ended {
			return 0, io.EOF
		}
		if s.large != nil {
			return s.readLarge(p)
		}
		if err := s.next(); err != nil {
			s.output(s.end(nil, err))
		}
	}
	n, _ := s.ready.Read(p) // Its end is only that of the event. A quiet stream keeps nothing of what was read.
	if len(s.ready) == 0 && s.large == nil && len(s.call.pending) == 0 && s.events.Exhausted() {
		return n, io.EOF // So the answer and the end of its stream reach the client in one write.
	}
	return n, nil
}

func (s *stream) output(parts ...[]byte) { s.ready = append(s.parts[:0], parts...) }

// next makes the next event ready, or the start of it if it is large.
func (s *stream) next() error {
	s.call.message.release()
	if err := s.events.Next(); err != nil {
		return s.call.broken(err)
	}
	data, whole, err := s.call.holdMessage(s.events, -1)
	if err != nil {
		return err
	}
	s.call.catchUp()
	switch event := s.events.Event(); {
	case !whole:
		s.large = s.call.passThrough(data, s.events)
		s.largeStart = wire.Event{Name: s.event().Name, HasData: true}
		s.output(s.largeStart.AppendStart(nil))
		return nil
	case event.IsEndpoint():
		data, err = s.endpoint(data)
	case event.IsMessage():
		data, err = s.call.inspectAll(data, s.call.settle)
	default:
		// It answers nothing, but a careless client might read it.
		data, err = s.call.inspectAll(data, func(wire.Reply) {})
	}
	if err != nil {
		return err
	}
	event := s.event()
	event.HasData = event.HasData && (len(data) > 0 || !event.IsEndpoint())
	s.noteEvent()
	start := event.AppendStart(make([]byte, 0, len(event.ID)+64))
	s.output(start, data, event.AppendEnd(start[len(start):], event))
	return nil
}

// endpoint returns the gateway's endpoint for the server's. A client of streamable HTTP passes over the event,
// so there a bad one is only left out.
func (s *stream) endpoint(named []byte) ([]byte, error) {
	c := s.call
	sealed, err := c.sealEndpoint(named)
	if c.route.transport != model.SSE || c.request.Method != http.MethodGet {
		return sealed, nil
	}
	c.liftDeadline()
	return sealed, err
}

// event returns the fields of the current event as the client gets them.
func (s *stream) event() wire.Event {
	event := s.events.Event()
	if event.ID != "" {
		event.ID = s.call.protectEventID(event.ID)
	}
	if !event.IsMessage() && !event.IsEndpoint() {
		event.Name = s.call.redaction().text(event.Name)
	}
	if event.Retry != "" {
		event.Retry = s.call.redaction().text(event.Retry)
	}
	return event
}

// noteEvent is run once the client is sure to get all of the current event.
func (s *stream) noteEvent() { s.lastEvent = cmp.Or(s.events.Event().ID, s.lastEvent) }

// readLarge passes on the data of a large event. Its ID goes last, so a client that resumes asks for it again.
func (s *stream) readLarge(p []byte) (int, error) {
	n, err := s.large.Read(p)
	if err == nil {
		return n, nil
	}
	event := s.event()
	if event.IsEndpoint() {
		err = s.call.replyTooLarge()
	}
	s.large = nil
	if errors.Is(err, io.EOF) {
		s.noteEvent()
		s.output(event.AppendEnd(nil, s.largeStart))
	} else {
		// Under another name, the half that was sent is not taken for a message.
		s.output(s.end(errorEvent.AppendEnd(nil, s.largeStart), err))
	}
	return n, nil
}

var (
	messageEvent = wire.Event{Name: "message", HasData: true}
	errorEvent   = wire.Event{Name: "error", HasData: true}
)

// end appends the stream's final events: an error for each request that would otherwise wait in vain.
func (s *stream) end(output []byte, err error) []byte {
	s.ended = true
	cause := s.call.diagnose(err)
	awaited := s.call.awaited()
	if cause.interrupts && len(awaited) > 0 && s.call.isOverdue() {
		cause = s.call.route.toolTimedOut()
	}
	if cause.interrupts && (s.lastEvent != "" || len(awaited) == 0) {
		s.call.settleAll(model.CallSent, "")
		return output
	}
	s.call.giveUp(cause)
	if len(awaited) == 0 {
		return errorEvent.Append(output, cause.rpc().Answer(""))
	}
	event := messageEvent
	if s.lastEvent != "" && !s.call.due.IsZero() {
		event.ID = s.call.protectEventID(s.lastEvent) // A client that resumes even now must not get the error again.
	}
	for _, id := range awaited {
		output = event.Append(output, cause.rpc().Answer(id))
	}
	return output
}
