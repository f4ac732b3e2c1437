package gateway

import (
	"errors"
	"io"

	"loadout/internal/wire"
)

// passingBytes is what it takes to scan and redact a message as it goes by.
const passingBytes = 128 << 10

// passThrough relays a message that is too large to hold, of which head has been read.
func (c *call) passThrough(head []byte, rest io.Reader) io.Reader {
	c.replyStarted()
	scanner := wire.Scanner{WatchTools: c.route.policy.filtersTools()}
	message := &largeMessage{call: c, reply: wire.ReadReplyStart(head), head: head, rest: rest, scanner: scanner}
	return c.redaction().long.Reader(message)
}

// largeMessage is a message that is scanned as it goes by, since it cannot be inspected whole.
type largeMessage struct {
	call    *call
	reply   wire.Reply
	head    []byte
	rest    io.Reader
	scanner wire.Scanner
}

func (m *largeMessage) Read(p []byte) (n int, err error) {
	if len(p) == 0 {
		return 0, nil
	}
	if m.head == nil {
		// An event's data comes a kilobyte at a time, and each return from here costs a scan and a write.
		for more := 0; n < len(p) && err == nil; n += more {
			more, err = m.rest.Read(p[n:])
		}
	} else if n = copy(p, m.head); n < len(m.head) {
		m.head = m.head[n:]
	} else {
		m.head = nil
		m.call.message.replace(nil)
		m.call.message.loan.Shrink(passingBytes)
	}
	m.scanner.Scan(p[:n])
	// Without its end, what the client has so far is no message.
	if m.scanner.MayListTools {
		return 0, m.call.replyTooLarge()
	}
	if errors.Is(err, io.EOF) {
		m.reply.Failed = m.scanner.Failed
		m.call.settleAny(m.reply)
	} else if err != nil {
		err = m.call.broken(err)
	}
	return n, err
}
