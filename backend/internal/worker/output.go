package worker

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"strings"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// maxBacklog is how many bytes of messages wait for a session's next stream. More are dropped.
const maxBacklog = 64 << 10

// output is a message from a process, on its way to a client.
type output struct {
	parts net.Buffers
	// answers is the client's ID of the request that it answers, if any. refuses says that it is an error.
	answers wire.ID
	refuses bool
	loan    *budget.Loan
}

// read sorts the command's output until that ends. It returns why the command must be stopped, or nil.
// A client that is slow to read holds up its own process, and no other.
func (p *process) read(stdout io.Reader) *Error {
	lines := bufio.NewReaderSize(stdout, freeBytes)
	for hasEnded := false; !hasEnded; {
		line, loan, err := p.readLine(lines)
		hasEnded = err != nil
		if failure, ok := errors.AsType[*Error](err); ok {
			loan.Release()
			return failure
		}
		wire.BlankMark(line)
		messages, unreadable := wire.ReadMessages(line)
		if unreadable != nil {
			// Agents pass over such lines too. Errors do not quote them: a part of a secret cannot be redacted.
			messages = nil
		}
		if !p.deliverAll(messages, loan) {
			p.pace(len(line))
		}
	}
	return nil
}

// readLine returns a line of its own, with the loan for it.
func (p *process) readLine(lines *bufio.Reader) (line []byte, loan *budget.Loan, err error) {
	for {
		part, err := lines.ReadSlice('\n')
		isWhole := !errors.Is(err, bufio.ErrBufferFull)
		if isWhole && line == nil {
			return bytes.Clone(part), nil, err
		}
		size := len(line) + len(part)
		if size > model.MaxMessageBytes {
			return nil, loan, errLongLine
		} else if size > cap(line) {
			room := min(2*size, model.MaxMessageBytes)
			if loan == nil {
				loan = p.newLoan()
			}
			if loan.Grow(p.ctx, room) != nil {
				return nil, loan, errNoRoom
			}
			line = append(make([]byte, 0, room), line...)
		}
		if line = append(line, part...); isWhole {
			return line, loan, err
		}
	}
}

// deliverAll reports whether a client has got any of a line's messages. The last of them takes the loan with it.
func (p *process) deliverAll(messages []wire.Message, loan *budget.Loan) (delivered bool) {
	for i := range messages {
		to, out := p.route(&messages[i])
		if to == nil {
			continue
		}
		if i == len(messages)-1 {
			out.loan = loan
		}
		select {
		case to.outputs <- out:
			if delivered = true; out.loan != nil {
				return true
			}
		case <-to.ended:
		case <-to.ctx.Done():
		case <-p.ctx.Done():
		}
	}
	loan.Release()
	return delivered
}

// route finds the reply that a message belongs on, and gives the message its client's tags.
func (p *process) route(m *wire.Message) (to *reply, out output) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.callOf(m)
	switch {
	case c != nil && m.Method == "":
		p.noteAnswer(c, m)
		to, out.answers, out.refuses = c.reply, c.own.id, m.Refuses
		m.Set(wire.OwnID, c.own.id)
		m.Set(wire.Subscription, c.own.id)
	case c != nil && !c.reply.takesEvents:
		return nil, out
	case c != nil:
		to = c.reply
		m.Set(wire.Subscription, c.own.id)
		m.Set(wire.Cancelled, c.own.id)
		m.Set(wire.Progress, c.own.progress)
	case m.Method == "" || m.Get(wire.Subscription) != "":
		return nil, out // Its client has gone.
	default:
		to = p.streamFor(m)
	}
	out.parts = m.AppendTo(nil)
	if to == nil && (p.key.session != "" || p.key.task == "") && p.backlogBytes+lineCost+m.Size() <= maxBacklog {
		// A copy, since the message may be part of a far longer line.
		p.backlog = append(p.backlog, output{parts: net.Buffers{bytes.Join(out.parts, nil)}})
		p.backlogBytes += lineCost + m.Size()
	}
	return to, out
}

const progressMethod = "notifications/progress"

// callOf returns the call that a message names, or nil.
func (p *process) callOf(m *wire.Message) *call {
	id := m.Get(wire.Subscription)
	switch {
	case m.Method == progressMethod:
		return p.byProgress[m.Get(wire.Progress)]
	case m.Method == "":
		id = m.Get(wire.OwnID)
	case id == "" && p.key.session == "":
		id = m.Get(wire.Cancelled) // With no requests of its own, a server can cancel only a subscription.
	}
	if c := p.calls[id]; c != nil || id == "" {
		return c
	}
	return p.calls[wire.ID(id.Key())] // Some servers answer 1 with "1".
}

func (p *process) noteAnswer(c *call, m *wire.Message) {
	p.removeCall(c)
	if !m.Refuses {
		p.discovered = p.discovered || c.method == wire.DiscoverMethod
		if !p.hasWorked.Swap(true) {
			p.worker.keepSpare(p.command)
		}
	}
}

// streamFor chooses the stream for a message that names no call. Stdio does not say which call a log line or a request
// to the client comes from, so it goes with the newest, and arrives before that one's answer.
func (p *process) streamFor(m *wire.Message) *reply {
	isNews := strings.HasSuffix(m.Method, "/list_changed") || strings.HasSuffix(m.Method, "/updated")
	if isNews && p.listener != nil {
		return p.listener
	}
	var newest *call
	for _, c := range p.calls {
		isFit := c.reply.takesEvents && !c.isCancelled && c.method != listenMethod
		if isFit && (newest == nil || c.number > newest.number) {
			newest = c
		}
	}
	if newest == nil {
		return p.listener
	}
	return newest.reply
}
