package gateway

import (
	"bytes"
	"context"
	"io"
	"sync"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// smallMessageBytes is the size up to which a message from a server is held without taking a slot.
const smallMessageBytes = 64 << 10

var messageBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// heldMessage is the part of a server's message that is in memory. A quiet stream holds none.
type heldMessage struct {
	buffer *bytes.Buffer
	// large says that it holds one of the task's slots for large messages.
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
func (c *call) hold(source io.Reader) (message []byte, whole bool, err error) {
	whole, err = c.held.fill(source, smallMessageBytes)
	if err == nil && !whole {
		select {
		case c.largeSlots <- struct{}{}:
			whole, err = c.held.fillLarge(source)
		case <-c.ctx.Done():
			err = context.Cause(c.ctx)
		}
	}
	if err != nil {
		return nil, false, c.broken(err)
	}
	message = c.held.buffer.Bytes()
	if !whole && (wire.MayHaveFailed(message) || c.route.policy.filtersTools() && wire.MayListTools(message)) {
		return nil, false, c.replyTooLarge()
	}
	return message, whole, nil
}

func (c *call) release() {
	if c.held.large {
		<-c.largeSlots
	} else if c.held.buffer != nil {
		c.held.buffer.Reset()
		messageBuffers.Put(c.held.buffer)
	}
	c.held = heldMessage{}
}

// inspect returns one whole message as the client may see it, and settles what it answers.
func (c *call) inspect(message []byte) ([]byte, error) {
	if len(message) == 0 {
		return message, nil
	}
	reply, err := wire.ReadReply(message)
	if err != nil {
		// The client's parser may be more forgiving, as Python's is of NaN.
		if c.route.policy.filtersTools() && wire.MayListTools(message) {
			return nil, badReply(c.route.ref,
				"sent a list of tools that is not valid JSON or repeats a key, so it cannot be filtered")
		}
		c.settle(wire.ReadReplyStart(message))
		return wire.Redact(message, c.auth.redactor()), nil
	}
	if refusal := reply.ID.UnwrapError(); refusal != nil {
		return refusal, nil
	}
	if c.route.policy.filtersTools() {
		if message, err = reply.FilterTools(c.showsTool); err != nil {
			return nil, err
		}
	}
	if reply.Failed {
		message = wire.Redact(message, c.auth.redactor())
	} else if c.auth.long.MayBeIn(message) {
		message = wire.Redact(message, c.auth.long.Redactor())
	}
	c.settle(reply)
	return message, nil
}

func (c *call) showsTool(name string, definition []byte) (bool, error) {
	return c.route.policy.showsTool(c.ctx, listedTool{name: name, definition: definition, redactor: c.auth.redactor})
}
