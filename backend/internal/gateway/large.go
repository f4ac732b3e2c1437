package gateway

import (
	"errors"
	"io"

	"loadout/internal/wire"
)

// skim passes on a message that is too large to hold, of which head has been read.
func (x *exchange) skim(head []byte, rest io.Reader) io.Reader {
	x.replyStarted()
	skimmer := wire.Skimmer{WatchTools: x.route.tools != nil}
	return &largeMessage{x: x, reply: wire.Glimpse(head), head: head, rest: rest, skimmer: skimmer}
}

type largeMessage struct {
	x       *exchange
	reply   wire.Reply
	head    []byte
	rest    io.Reader
	skimmer wire.Skimmer
}

func (m *largeMessage) Read(p []byte) (n int, err error) {
	if m.head == nil {
		n, err = m.rest.Read(p)
	} else if n = copy(p, m.head); n < len(m.head) {
		m.head = m.head[n:]
	} else {
		m.head = nil
		m.x.release()
	}
	// Without its end, what the client has so far is no message.
	if m.skimmer.Skim(p[:n]); m.skimmer.MayListTools {
		return 0, m.x.replyTooLarge()
	}
	if errors.Is(err, io.EOF) {
		m.reply.Failed = m.skimmer.Failed
		m.x.settle(m.reply)
	} else if err != nil {
		err = m.x.broken(err)
	}
	return n, err
}
