package gateway

import (
	"errors"
	"io"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// maxGrowth bounds how much longer the redaction of short values may make a message.
const maxGrowth = 1 << 20

// hold reads a server's message whole or, past the limit, only its start. What was asked does not matter: only the end
// of a message tells whether it is an error or has a list of tools. The result is valid until it is released.
func (c *call) hold(source io.Reader, length int64, limit int) (message []byte, whole bool, err error) {
	c.message.length, c.message.isReply = length, true
	if whole, err = c.message.fill(c.ctx, c.coordinator, source, limit); err != nil {
		return nil, false, c.broken(err)
	}
	return c.message.data, whole, nil
}

// inScratch runs work that makes copies of a message. For a large one it first waits for room.
func (c *call) inScratch(message []byte, work func() error) error {
	if len(message) > smallBytes {
		scratch := c.newLoan(scratchRoom, scratchCopies*len(message))
		defer scratch.Release()
		if err := c.grow(c.ctx, scratch, scratchCopies*len(message)); err != nil {
			return err
		}
	}
	return work()
}

// inspectAll returns a whole message or batch as the client may see it, and holds that in its place.
// It gives each message to settle.
func (c *call) inspectAll(messages []byte, settle func(wire.Reply)) ([]byte, error) {
	err := c.inScratch(messages, func() (err error) {
		c.growth, c.described = 0, 0
		messages, err = wire.EditReplies(messages, func(one []byte) ([]byte, error) { return c.inspect(one, settle) })
		return err
	})
	if err == nil {
		err = c.message.keep(c.ctx, c.coordinator, messages)
	}
	if errors.Is(err, budget.ErrFull) {
		err = errNoRoom
	}
	return messages, err
}

// inspect returns one whole message as the client may see it, or nil for none.
func (c *call) inspect(message []byte, settle func(wire.Reply)) ([]byte, error) {
	if len(message) == 0 {
		return message, nil
	}
	reply, err := wire.ReadReply(message)
	message = reply.Data
	hidden := c.redaction()
	leaks := hidden.long.In(message)
	switch refusal := reply.ID.UnwrapError(); {
	case err != nil && c.route.policy.filtersTools() && wire.MayListTools(message):
		if !reply.IsAnswer {
			return nil, nil // Clients pass over such noise, and go on with the stream.
		}
		return nil, badReply(c.route.ref,
			"sent a list of tools that is not valid JSON or spells a key in two ways, so it cannot be filtered")
	case err != nil:
	case refusal != nil:
		return hidden.long.Hide(refusal), nil // The server could have written it.
	case c.route.policy.filtersTools() || leaks:
		if message, err = reply.FilterTools(c.filterTool); err != nil {
			return nil, err
		}
	}
	if reply.Failed || leaks {
		if message, err = c.redact(message, reply.Failed); err != nil {
			return nil, err
		}
	}
	settle(reply)
	return message, nil
}

// redact hides the long credentials in a message and, if it tells of a failure, every sensitive value.
func (c *call) redact(message []byte, failed bool) ([]byte, error) {
	hidden := c.redaction()
	// Cutting a credential out is quickest, but would break JSON in which it is a bare number.
	if !failed {
		if redacted := hidden.long.Hide(message); wire.IsValid(redacted) || !wire.IsValid(message) {
			return redacted, nil
		}
	}
	redacted, err := wire.RedactUpTo(message, hidden.redactor(), len(message)+maxGrowth)
	if c.growth += len(redacted) - len(message); err != nil || c.growth > maxGrowth {
		return nil, tooLarge(c.route.ref, "sent an error that is too large to redact")
	}
	// That spares a message's ID and access tokens, and sees through no escape in what is not JSON.
	return hidden.long.Hide(redacted), nil
}

// holdMessage is hold for a message that is to be relayed. It refuses one that is too large for the inspection
// that it needs.
func (c *call) holdMessage(source io.Reader, length int64) (message []byte, whole bool, err error) {
	message, whole, err = c.hold(source, length, model.MaxMessageBytes)
	wire.BlankMark(message)
	if err == nil && !whole &&
		(wire.MayHaveFailed(message) || c.route.policy.filtersTools() && wire.MayListTools(message)) {
		return nil, false, c.replyTooLarge()
	}
	return message, whole, err
}
