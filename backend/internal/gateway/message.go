package gateway

import (
	"bytes"
	"context"
	"io"
	"sync"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// smallMessageBytes is the size up to which a message from a server is held without waiting for a turn.
const smallMessageBytes = 64 << 10

var messageBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// heldMessage is the part of a server's message that is in memory. A quiet stream holds none.
type heldMessage struct {
	buffer *bytes.Buffer
	// large says that it takes one of the task's turns at holding a large message.
	large bool
}

// fill reads on until the message ends or passes limit, and reports whether it ended.
func (m *heldMessage) fill(source io.Reader, limit int) (whole bool, err error) {
	if m.buffer == nil {
		m.buffer = messageBuffers.Get().(*bytes.Buffer)
	}
	_, err = m.buffer.ReadFrom(io.LimitReader(source, int64(limit+1-m.buffer.Len())))
	return m.buffer.Len() <= limit, err
}

// fillLarge reads on up to the limit. It makes room in a few big steps, which leave less garbage than doubling.
func (m *heldMessage) fillLarge(source io.Reader) (whole bool, err error) {
	m.large = true
	for limit := smallMessageBytes; limit < model.MaxMessageBytes && !whole && err == nil; {
		limit = min(4*limit, model.MaxMessageBytes)
		m.buffer.Grow(limit + 1 + bytes.MinRead - m.buffer.Len())
		whole, err = m.fill(source, limit)
	}
	return whole, err
}

// hold reads a message whole or, past the limit, only its start. What was asked does not matter: only the end of
// a message tells whether it is an error or has a list of tools. The result is valid until release.
func (x *exchange) hold(source io.Reader) (message []byte, whole bool, err error) {
	whole, err = x.held.fill(source, smallMessageBytes)
	if err == nil && !whole {
		select {
		case x.siblings.large <- struct{}{}:
			whole, err = x.held.fillLarge(source)
		case <-x.ctx.Done():
			err = context.Cause(x.ctx)
		}
	}
	if err != nil {
		return nil, false, x.broken(err)
	}
	message = x.held.buffer.Bytes()
	if !whole && (wire.MayHaveFailed(message) || x.route.tools != nil && wire.MayListTools(message)) {
		return nil, false, x.replyTooLarge()
	}
	return message, whole, nil
}

func (x *exchange) release() {
	if x.held.large {
		<-x.siblings.large
	} else if x.held.buffer != nil {
		x.held.buffer.Reset()
		messageBuffers.Put(x.held.buffer)
	}
	x.held = heldMessage{}
}

// inspect returns one whole message as the client may see it, and settles what it answers.
func (x *exchange) inspect(message []byte) ([]byte, error) {
	if len(message) == 0 {
		return message, nil
	}
	reply, err := wire.ReadReply(message)
	if err != nil {
		// The client's parser may be more forgiving, as Python's is of NaN.
		if x.route.tools != nil && wire.MayListTools(message) {
			return nil, x.badReply("sent a list of tools that is not valid JSON or repeats a key, so it cannot be filtered")
		}
		x.settle(wire.Glimpse(message))
		return wire.Redact(message, x.route.redactor()), nil
	}
	if refusal := reply.ID.Delivery(); refusal != nil {
		return refusal, nil
	}
	if x.route.tools != nil {
		if message, err = reply.FilterTools(x.keepTool); err != nil {
			return nil, err
		}
	}
	if reply.Failed {
		message = wire.Redact(message, x.route.redactor())
	}
	x.settle(reply)
	return message, nil
}
