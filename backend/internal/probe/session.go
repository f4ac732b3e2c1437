package probe

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// link carries one session's messages.
type link interface {
	mcp.Transport
	// explainTimeout explains a server that did not answer in time.
	explainTimeout() *failure
}

// session is one attempt to talk to the target, on its own connection or process.
type session struct {
	target
	// ctx ends everything that the session has in flight. The timer cancels it.
	ctx      context.Context
	cancel   context.CancelFunc
	timer    *time.Timer
	timedOut atomic.Bool
	// cause is the first thing that the link saw go wrong.
	cause atomic.Pointer[failure]
	// received counts the bytes that the server has sent.
	received atomic.Int64

	link     link
	recorder recorder
	client   *mcp.ClientSession
	latency  time.Duration
	failed   *failure
}

func newSession(ctx context.Context, t target, deadline time.Time) *session {
	s := &session{target: t}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.timer = time.AfterFunc(time.Until(deadline), func() {
		s.timedOut.Store(true)
		s.cancel()
	})
	s.link = &remote{session: s}
	if t.Transport == model.Stdio {
		s.link = &stdio{session: s}
	}
	s.recorder.transport, s.recorder.fail = s.link, s.fail
	return s
}

// open makes the handshake. If that fails, it sets s.failed and closes the session.
func (s *session) open(revision string) {
	started := time.Now()
	client := mcp.NewClient(&mcp.Implementation{Name: "loadout-connection-test", Version: "1"},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	var err error
	s.client, err = client.Connect(s.ctx, &s.recorder, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		s.failed = s.diagnose()
		s.close()
		return
	}
	s.latency = time.Since(started)
	s.timer.Stop()
}

func (s *session) outcome() (*session, *failure) {
	if s.failed != nil {
		return nil, s.failed
	}
	return s, nil
}

// close may be called more than once.
func (s *session) close() {
	s.timer.Stop()
	s.cancel()
	if s.recorder.Connection != nil {
		_ = s.recorder.Close() // The test's outcome is already known.
	}
}

// fail records why the session is failing, and returns an error for go-sdk to give up on.
// What breaks after the session has ended is a consequence, not a cause.
func (s *session) fail(f *failure) error {
	if s.ctx.Err() == nil {
		s.cause.CompareAndSwap(nil, f)
	}
	return f
}

// reserve claims memory for the test. If there is none it ends the whole test, with the shortage as the cause.
func (s *session) reserve(bytes int) error {
	err := budget.Claim(s.ctx, bytes)
	if err != nil {
		s.abandon(err)
	}
	return err
}

// diagnose explains an error from go-sdk. It never quotes one, since they hold pieces of replies,
// and a piece of a secret cannot be redacted.
func (s *session) diagnose() *failure {
	replies := s.recorder.lastReplies()
	switch cause := s.cause.Load(); {
	case cause != nil:
		return cause
	case s.timedOut.Load():
		return s.link.explainTimeout()
	case s.ctx.Err() != nil:
		return cancelled
	case replies.refusal != nil:
		return s.refusal(replies.refusal)
	case replies.revision != "" && !isKnownRevision(replies.revision):
		return unknownRevision(s.sanitizer.excerpt(replies.revision))
	default:
		return notMCP("The server's answer broke off, or is not an MCP message.")
	}
}

// describe fills in how the server introduced itself.
func (s *session) describe(result *model.TestResult) {
	hello := s.client.InitializeResult()
	result.LatencyMs, result.ProtocolVersion = s.latency.Milliseconds(), hello.ProtocolVersion
	if info := hello.ServerInfo; info != nil {
		result.ServerInfo = &model.ServerInfo{
			Name:    s.sanitizer.excerpt(info.Name),
			Title:   s.sanitizer.excerpt(info.Title),
			Version: s.sanitizer.excerpt(info.Version),
		}
	}
	offers := hello.Capabilities
	if offers == nil {
		return
	}
	add := func(name string, offered bool) {
		if offered {
			result.Capabilities = append(result.Capabilities, name)
		}
	}
	add("tools", offers.Tools != nil)
	add("prompts", offers.Prompts != nil)
	add("resources", offers.Resources != nil)
	add("completions", offers.Completions != nil)
	add("logging", offers.Logging != nil) //nolint:staticcheck // Deprecated, and servers still offer it.
	add("extensions", len(offers.Extensions) > 0)
	add("experimental", len(offers.Experimental) > 0)
}
