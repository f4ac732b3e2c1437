package probe

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/model"
)

// link carries one session's messages.
type link interface {
	mcp.Transport
	// silence explains a server that did not answer in time.
	silence() *failure
}

// session is one attempt to talk to the target, on its own connection or process.
type session struct {
	target
	// ctx ends everything that the session has in flight. The clock cancels it.
	ctx    context.Context
	cancel context.CancelFunc
	clock  *time.Timer
	late   atomic.Bool
	// noted is the first thing that the link saw go wrong.
	noted atomic.Pointer[failure]
	// received counts the bytes that the server has sent.
	received atomic.Int64

	link    link
	tap     tap
	client  *mcp.ClientSession
	latency time.Duration
	failed  *failure
}

func newSession(ctx context.Context, t target, deadline time.Time) *session {
	s := &session{target: t}
	s.ctx, s.cancel = context.WithCancel(ctx)
	s.clock = time.AfterFunc(time.Until(deadline), func() {
		s.late.Store(true)
		s.cancel()
	})
	s.link = &remote{session: s}
	if t.Transport == model.Stdio {
		s.link = &stdio{session: s}
	}
	s.tap.transport = s.link
	return s
}

// open makes the handshake. If that fails, it sets s.failed and closes the session.
func (s *session) open(revision string) {
	started := time.Now()
	client := mcp.NewClient(&mcp.Implementation{Name: "loadout-connection-test", Version: "1"},
		&mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	var err error
	if s.client, err = client.Connect(s.ctx, &s.tap, &mcp.ClientSessionOptions{ProtocolVersion: revision}); err != nil {
		s.failed = s.diagnose()
		s.close()
		return
	}
	s.latency = time.Since(started)
	s.clock.Stop()
}

func (s *session) outcome() (*session, *failure) {
	if s.failed != nil {
		return nil, s.failed
	}
	return s, nil
}

// close may be called more than once.
func (s *session) close() {
	s.clock.Stop()
	s.cancel()
	if s.tap.Connection != nil {
		_ = s.tap.Close() // The test's outcome is already known.
	}
}

// note records why the session is failing, and returns an error for go-sdk to give up on.
// What breaks after the session has ended is a consequence, not a cause.
func (s *session) note(f *failure) error {
	if s.ctx.Err() == nil {
		s.noted.CompareAndSwap(nil, f)
	}
	return f
}

// diagnose explains an error from go-sdk. It never quotes one, since they hold pieces of replies,
// and a piece of a secret cannot be redacted.
func (s *session) diagnose() *failure {
	heard := s.tap.heard()
	switch noted := s.noted.Load(); {
	case noted != nil:
		return noted
	case s.late.Load():
		return s.link.silence()
	case s.ctx.Err() != nil:
		return cancelled
	case heard.refusal != nil:
		return s.refusal(heard.refusal)
	case heard.revision != "" && !isKnownRevision(heard.revision):
		return unknownRevision(s.censor.excerpt(heard.revision))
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
			Name: s.censor.excerpt(info.Name), Title: s.censor.excerpt(info.Title), Version: s.censor.excerpt(info.Version),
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
	add("logging", offers.Logging != nil) //nolint:staticcheck // Deprecated in the protocol, and servers still offer it.
	add("extensions", len(offers.Extensions) > 0)
	add("experimental", len(offers.Experimental) > 0)
}
