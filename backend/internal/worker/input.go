package worker

import (
	"bufio"
	"io"
	"net"
	"runtime"
	"strconv"

	"loadout/internal/budget"
	"loadout/internal/wire"
)

// post is the messages of one request, on their way to a process.
type post struct {
	messages []wire.Message
	// reply is nil if none of them awaits an answer.
	reply *reply
	loan  *budget.Loan
	// isOwn says that the messages are the worker's, and use the command's IDs already.
	isOwn bool
}

// call is a client's request that the command has been given.
type call struct {
	reply  *reply
	method string
	// number orders the calls of a process.
	number int
	// given has the ID and the progress token that the command knows, and own those of the client.
	given, own tags
	// isCancelled says that the command has been told so.
	isCancelled bool
}

type tags struct{ id, progress wire.ID }

var lineEnd = []byte("\n")

// write gives the command its input. Requests that arrive together take one write.
func (p *process) write(stdin io.Writer) {
	pipe := bufio.NewWriter(stdin)
	var lines net.Buffers
	for {
		next := p.waitingPost()
		if next == nil {
			// A command that has ended or closed its input says so by its output.
			_ = pipe.Flush()
			select {
			case next = <-p.input:
			case <-p.ctx.Done():
				return
			}
		}
		lines = p.admit(next, lines[:0])
		for _, part := range lines {
			_, _ = pipe.Write(part)
		}
		clear(lines)
		next.loan.Release()
	}
}

// waitingPost returns a post that is ready now, or nil. While calls overlap it first lets other requests come that far,
// since waking the command costs more than a request does.
func (p *process) waitingPost() *post {
	if p.hasOverlappingCalls() {
		runtime.Gosched()
	}
	select {
	case next := <-p.input:
		return next
	default:
		return nil
	}
}

func (p *process) hasOverlappingCalls() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.calls) > 1
}

// admit notes the requests of a post, and appends its lines as the command is to get them.
// Clients choose their IDs without knowing of each other, so every request gets a new one.
func (p *process) admit(next *post, lines net.Buffers) net.Buffers {
	p.mu.Lock()
	defer p.mu.Unlock()
	if next.reply != nil && next.reply.isClosed {
		return lines
	}
	for i := range next.messages {
		m := &next.messages[i]
		if m.IsRequest() {
			p.addCall(m, next.reply)
		} else if id := m.Get(wire.Cancelled); id != "" && !next.isOwn {
			cancelled := p.callWithOwnID(id)
			if cancelled == nil {
				continue
			}
			cancelled.isCancelled = true
			m.Set(wire.Cancelled, cancelled.given.id)
		}
		lines = append(m.AppendTo(lines), lineEnd)
	}
	return lines
}

func (p *process) addCall(m *wire.Message, to *reply) {
	p.lastID++
	own := tags{id: m.Get(wire.OwnID), progress: m.Get(wire.Progress)}
	c := &call{reply: to, method: m.Method, number: p.lastID, own: own, given: own}
	c.given.id = wire.ID(strconv.Itoa(c.number))
	m.Set(wire.OwnID, c.given.id)
	// A token is kept if it can be, since an MCP task goes on using it after the answer.
	if p.byProgress[own.progress] != nil {
		c.given.progress = `"loadout-` + c.given.id + `"`
		m.Set(wire.Progress, c.given.progress)
	}
	if p.calls[c.given.id] = c; own.progress != "" {
		p.byProgress[c.given.progress] = c
	}
	to.calls = append(to.calls, c)
}

func (p *process) removeCall(c *call) {
	delete(p.calls, c.given.id)
	delete(p.byProgress, c.given.progress)
}

// callWithOwnID returns nil if no call has the ID, or if two clients' calls do.
func (p *process) callWithOwnID(id wire.ID) (found *call) {
	for _, c := range p.calls {
		if c.own.id == id && !c.isCancelled {
			if found != nil {
				return nil
			}
			found = c
		}
	}
	return found
}

// abandon tells the command that nobody waits for a call any more. Over stdio nothing else would.
func (p *process) abandon(c *call) {
	notice, _ := wire.ReadMessages(wire.Cancellation(c.given.id, "The client has gone.")) // It is valid.
	select {
	case p.input <- &post{messages: notice, isOwn: true}:
	case <-p.ctx.Done():
	}
}
