package probe

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// link carries one session's messages. It gives all that the server says to session.receive.
type link interface {
	// open starts the command, or the stream on which a legacy server answers.
	open(ctx context.Context) *failure
	// send delivers a message, and may go on reading until its context ends.
	send(m *message) *failure
	// explainTimeout explains a server that did not answer in time.
	explainTimeout() *failure
	// close is called once the session's context has ended.
	close()
}

// session is one attempt to talk to the target, on its own connection or process.
type session struct {
	target
	link link
	// ctx ends everything that the session has in flight, which work counts. If its cause is a *failure, that is why.
	ctx  context.Context
	end  context.CancelCauseFunc
	work sync.WaitGroup
	// received counts the bytes that the server has sent.
	received atomic.Int64

	// hello and latency are how the server introduced itself, and when.
	hello   handshakeResult
	latency time.Duration

	mu sync.Mutex
	// revision is empty until one is agreed.
	revision string
	lastID   int
	// awaited are the requests that have no answer yet.
	awaited []*message
	// stray is why something that may have been meant as an answer was none.
	stray *failure
	// hasExtraMembers says that an answer had members that JSON-RPC does not know.
	hasExtraMembers bool
}

func newSession(ctx context.Context, t target) *session {
	s := &session{target: t}
	s.ctx, s.end = context.WithCancelCause(ctx)
	switch t.Transport {
	case model.Stdio:
		s.link = &stdio{session: s}
	case model.SSE:
		s.link = &legacy{remote: remote{session: s}}
	default:
		s.link = &streamable{remote: remote{session: s}}
	}
	return s
}

// close returns when all that the session started has ended.
func (s *session) close() {
	s.end(nil)
	s.link.close()
	s.work.Wait()
}

func (s *session) agreedRevision() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.revision
}

func (s *session) agree(revision string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revision = revision
}

// reserve claims memory for the test. If there is none it ends the whole test, with the shortage as the cause.
func (s *session) reserve(bytes int) error {
	err := budget.Claim(s.ctx, bytes)
	if err != nil {
		s.abandon(err)
	}
	return err
}
