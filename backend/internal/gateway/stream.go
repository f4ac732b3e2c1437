package gateway

import (
	"bytes"
	"errors"
	"io"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// endpointEvent is how a legacy server says where to post messages.
const endpointEvent = "endpoint"

// stream is an event stream as the client gets it.
type stream struct {
	call   *call
	events *wire.EventReader
	// ready is output that the client has yet to get.
	ready bytes.Reader
	// large is the data of an event that is passing through, and largeStart what went before it.
	large      io.Reader
	largeStart wire.Event
	// resumable says that the client has an event ID with which to ask for the rest.
	resumable bool
	ended     bool
}

func newStream(c *call, source io.Reader) *stream {
	return &stream{call: c, events: wire.NewEventReader(source)}
}

func (s *stream) Read(p []byte) (int, error) {
	for s.ready.Len() == 0 {
		s.ready.Reset(nil) // A quiet stream keeps nothing of its last event.
		if s.ended {
			return 0, io.EOF
		}
		if s.large != nil {
			return s.readLarge(p)
		}
		output, err := s.next()
		if err != nil {
			output = s.end(nil, err)
		}
		s.ready.Reset(output)
	}
	return s.ready.Read(p)
}

// next returns the next event, or the start of it if it is large.
func (s *stream) next() ([]byte, error) {
	s.call.release()
	if err := s.events.Next(); err != nil {
		return nil, s.call.broken(err)
	}
	data, whole, err := s.call.hold(s.events)
	if err != nil {
		return nil, err
	}
	event := s.event()
	switch {
	case !whole:
		s.large = s.call.passThrough(data, s.events)
		s.largeStart = wire.Event{Name: event.Name, HasData: true}
		return s.largeStart.AppendStart(nil), nil
	case event.Name == endpointEvent:
		s.call.liftDeadline()
		data, err = s.call.sealEndpoint(data)
	default:
		data, err = wire.EditReplies(data, s.call.inspect)
	}
	if err != nil {
		return nil, err
	}
	s.resumable = s.resumable || event.ID != ""
	return event.Append(make([]byte, 0, len(data)+len(event.ID)+64), data), nil
}

// event returns the fields of the current event as the client gets them.
func (s *stream) event() wire.Event {
	event := s.events.Event()
	if event.ID != "" && s.call.session == "" {
		event.ID = s.call.sign(resumeHeader, event.ID)
	}
	return event
}

// readLarge passes on the data of a large event. Its ID goes last, so a client that resumes asks for it again.
func (s *stream) readLarge(p []byte) (int, error) {
	n, err := s.large.Read(p)
	if err == nil {
		return n, nil
	}
	event := s.event()
	if event.Name == endpointEvent {
		err = s.call.replyTooLarge()
	}
	s.large = nil
	if errors.Is(err, io.EOF) {
		s.resumable = s.resumable || event.ID != ""
		s.ready.Reset(event.AppendEnd(nil, s.largeStart))
	} else {
		// Under another name, the half that was sent is not taken for a message.
		s.ready.Reset(s.end(errorEvent.AppendEnd(nil, s.largeStart), err))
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
	if cause.interrupts && (s.resumable || len(awaited) == 0) {
		s.call.settleAll(model.CallSent)
		return output
	}
	s.call.giveUp(cause)
	if len(awaited) == 0 {
		return errorEvent.Append(output, cause.rpc().Answer(""))
	}
	for _, id := range awaited {
		output = messageEvent.Append(output, cause.rpc().Answer(id))
	}
	return output
}
