package worker

import (
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"loadout/internal/budget"
	"loadout/internal/wire"
)

// streamDelay is how long an answer may take before its reply becomes a stream, which proxies keep open.
const streamDelay = time.Second

// reply is a process's side of one HTTP request, and then the body of its response.
type reply struct {
	process *process
	// ctx is the request's. ended is closed with the reply, or earlier if its stream is cut short.
	ctx   context.Context
	ended chan struct{}
	// takesEvents says that it may carry more than its answers.
	takesEvents bool
	outputs     chan output
	closeOnce   sync.Once
	// isListener says that it is a GET stream.
	isListener bool

	// These are guarded by process.mu.
	calls    []*call
	isClosed bool

	// The rest belongs to its reader. awaited has the client's IDs that are yet to be answered.
	awaited    []wire.ID
	wasRefused bool
	ready      net.Buffers
	loan       *budget.Loan
}

// newReply returns a reply that must be closed. If it takes events, it starts with those that had nowhere to go.
func (p *process) newReply(ctx context.Context, awaited []wire.ID, takesEvents bool) *reply {
	r := &reply{
		process: p, awaited: awaited, takesEvents: takesEvents, isListener: len(awaited) == 0,
		ctx: ctx, ended: make(chan struct{}), outputs: make(chan output),
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open++; takesEvents && p.key.session != "" {
		for _, out := range p.backlog {
			r.addEvent(out)
		}
		p.backlog, p.backlogBytes = nil, 0
	}
	if r.isListener {
		if p.listener != nil {
			p.listener.end() // A client opens another only if it has lost the last.
		}
		p.listener = r
	}
	return r
}

func (p *process) endStreams() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener != nil {
		p.listener.end()
	}
	for _, c := range p.calls {
		if c.method == listenMethod {
			c.reply.end()
		}
	}
}

// end needs process.mu.
func (r *reply) end() {
	select {
	case <-r.ended:
	default:
		close(r.ended)
	}
}

// first waits for the first output, and reports false if none comes in time.
func (r *reply) first(timeout time.Duration) (out output, ok bool, err error) {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	select {
	case out = <-r.outputs:
		return out, true, nil
	case <-timer.C:
		return out, false, nil
	case <-r.process.ctx.Done():
		return out, false, r.process.failure()
	case <-r.ended:
		return out, false, errStopping
	case <-r.ctx.Done():
		return out, false, context.Cause(r.ctx)
	}
}

// asDocument returns the response that is just one answer.
func (r *reply) asDocument(status int, answer output) *http.Response {
	r.ready, r.loan, r.awaited = answer.parts, answer.loan, nil
	response := &http.Response{StatusCode: status, Header: ofDocument, Body: r}
	for _, part := range answer.parts {
		response.ContentLength += int64(len(part))
	}
	return response
}

// asStream returns the response that goes on until every request is answered or, if there is none, for ever.
func (r *reply) asStream() *http.Response {
	return &http.Response{StatusCode: http.StatusOK, Header: ofStream, Body: r, ContentLength: -1}
}

var eventStart, eventEnd = []byte("event: message\ndata: "), []byte("\n\n")

func (r *reply) addEvent(out output) {
	r.ready, r.loan = append(append(append(r.ready, eventStart), out.parts...), eventEnd), out.loan
	if at := slices.Index(r.awaited, out.answers); at >= 0 {
		r.awaited = slices.Delete(r.awaited, at, at+1)
	}
}

func (r *reply) Read(buffer []byte) (int, error) {
	for len(r.ready) == 0 {
		r.loan.Release()
		if r.loan = nil; len(r.awaited) == 0 && !r.isListener {
			return 0, io.EOF
		}
		if err := r.next(); err != nil {
			return 0, err
		}
	}
	if r.loan != nil {
		r.loan.Progress()
	}
	n, _ := r.ready.Read(buffer) // Its end is only that of one message.
	return n, nil
}

// next waits for an event. When the process ends, each request that it has not answered gets an error.
func (r *reply) next() error {
	select {
	case out := <-r.outputs:
		r.addEvent(out)
	case <-r.process.ctx.Done():
		if len(r.awaited) == 0 {
			return io.EOF
		}
		r.addEvent(output{parts: net.Buffers{r.process.failure().answer(r.awaited[0])}, answers: r.awaited[0]})
	case <-r.ended:
		return io.EOF
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
	return nil
}

// Close cancels the requests that have no answer.
func (r *reply) Close() error {
	r.closeOnce.Do(func() {
		r.loan.Release()
		p := r.process
		p.mu.Lock()
		defer p.mu.Unlock()
		r.end()
		r.isClosed, p.open, p.usedAt = true, p.open-1, time.Now()
		if p.listener == r {
			p.listener = nil
		}
		for _, c := range r.calls {
			if p.calls[c.given.id] != c {
				continue
			}
			if p.removeCall(c); !c.isCancelled && c.method != initializeMethod {
				go p.abandon(c)
			}
		}
	})
	return nil
}

// Responses share these headers, so addHeader copies them.
var (
	ofDocument = http.Header{"Content-Type": {wire.JSONType}}
	ofStream   = http.Header{"Content-Type": {wire.StreamType}}
	ofText     = http.Header{"Content-Type": {"text/plain"}}
)

func addHeader(response *http.Response, name, value string) {
	response.Header = response.Header.Clone()
	response.Header.Set(name, value)
}
