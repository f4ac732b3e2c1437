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
	x      *exchange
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

func newStream(x *exchange, source io.Reader) *stream {
	return &stream{x: x, events: wire.NewEventReader(source)}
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
	s.x.release()
	if err := s.events.Next(); err != nil {
		return nil, s.x.broken(err)
	}
	data, whole, err := s.x.hold(s.events)
	if err != nil {
		return nil, err
	}
	event := s.event()
	switch {
	case !whole:
		s.large, s.largeStart = s.x.skim(data, s.events), wire.Event{Name: event.Name, HasData: true}
		return s.largeStart.AppendStart(nil), nil
	case event.Name == endpointEvent:
		s.x.liftDeadline()
		data, err = s.x.sealEndpoint(data)
	default:
		data, err = wire.EditReplies(data, s.x.inspect)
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
	if event.ID != "" && s.x.session == "" {
		event.ID = s.x.sign(resumeHeader, event.ID)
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
		err = s.x.replyTooLarge()
	}
	if s.large = nil; errors.Is(err, io.EOF) {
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

// end appends the stream's last words: an error for each request that would otherwise wait in vain.
func (s *stream) end(output []byte, err error) []byte {
	s.ended = true
	cause, awaited := s.x.diagnose(err), s.x.awaited()
	if cause.interrupts && (s.resumable || len(awaited) == 0) {
		s.x.settleAll(model.CallSent)
		return output
	}
	s.x.giveUp(cause)
	if len(awaited) == 0 {
		return errorEvent.Append(output, cause.rpc().Answer(""))
	}
	for _, id := range awaited {
		output = messageEvent.Append(output, cause.rpc().Answer(id))
	}
	return output
}
