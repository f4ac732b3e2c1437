package probe

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// knownRevisions are those with which a server may answer initialize.
var knownRevisions = append([]string{wire.StatelessRevision}, wire.SessionRevisions...)

var clientInfo = object{"name": "loadout-connection-test", "version": "1"}

// target is a server under test.
type target struct {
	model.Connection
	onTaskHost    bool
	viaGateway    bool
	startCommand  Starter
	transportTo   func(*model.Connection) http.RoundTripper
	fallbackDelay time.Duration
	sanitizer     *sanitizer
	abandon       context.CancelCauseFunc
}

// defaultFallbackDelay is how long silence is taken for slowness before another explanation is tried.
const defaultFallbackDelay = 5 * time.Second

// discoveryGrace is for a server that has just woken to both handshakes, and answers them in either order.
const discoveryGrace = 250 * time.Millisecond

// handshake opens a session with a server of either protocol generation.
//
// Some older commands exit on server/discover, or answer nothing after it. So one that fails is started again for the
// older handshake alone. That is only once it has ended, since it may hold a lock or a port.
func (t target) handshake(ctx context.Context) (*session, *failure) {
	s, failed := t.attempt(ctx, t.Transport != model.SSE)
	if failed == nil || t.Transport != model.Stdio || !failed.mayBeDiscover() || ctx.Err() != nil {
		return s, failed
	}
	s, again := t.attempt(ctx, false)
	if again != nil && again.wrongRevision {
		return nil, failed
	}
	return s, again
}

func (t target) attempt(ctx context.Context, discovers bool) (*session, *failure) {
	s, started := newSession(ctx, t), time.Now()
	deadline := started.Add(t.Timeout)
	opening, cancel := context.WithDeadline(s.ctx, deadline)
	defer cancel()
	failed := s.link.open(opening)
	if failed == nil && discovers {
		failed = s.negotiate(deadline)
	} else if failed == nil {
		failed = s.initialize(deadline)
	}
	if failed != nil {
		s.close()
		return nil, failed
	}
	s.latency = time.Since(started)
	return s, nil
}

// negotiate asks for the newest revision, and goes on to the older handshake if the server refuses or ignores that.
// Silence may also be a slow start, so a late answer still counts.
func (s *session) negotiate(deadline time.Time) *failure {
	discovery := s.request(deadline, wire.StatelessRevision, wire.DiscoverMethod, object{})
	select {
	case <-discovery.ctx.Done():
		if s.discovered(discovery) == nil {
			s.agree(wire.StatelessRevision)
			return nil
		}
	case <-time.After(min(s.fallbackDelay, s.Timeout/3)):
	}
	failed := s.initialize(deadline)
	if failed == nil {
		select {
		case <-discovery.ctx.Done():
			_ = s.discovered(discovery) // The session is an older one now, but the result names the newest revision.
		case <-time.After(discoveryGrace):
		}
		return nil
	}
	refused := s.discovered(discovery)
	switch {
	case refused == nil:
		s.agree(wire.StatelessRevision)
		return nil
	case failed.wrongRevision:
		return refused // A server that will not do the older handshake said more when it refused the newer one.
	}
	return failed
}

// discovered waits for the answer to server/discover, and takes it as the handshake if it is a good one.
func (s *session) discovered(discovery *message) *failure {
	hello, failed := s.awaitHandshake(discovery)
	if failed != nil {
		return failed
	}
	if revisions := hello.revisions(); !slices.Contains(revisions, wire.StatelessRevision) {
		return unknownRevision(s.sanitizer.excerpt(strings.Join(revisions, ", ")))
	}
	hello.Revision = wire.StatelessRevision
	s.hello = hello
	return nil
}

func (s *session) initialize(deadline time.Time) *failure {
	params := object{"protocolVersion": wire.SessionRevisions[0], "capabilities": object{}, "clientInfo": clientInfo}
	hello, failed := s.awaitHandshake(s.request(deadline, "", "initialize", params))
	if failed != nil {
		return failed
	}
	if !slices.Contains(knownRevisions, hello.Revision) {
		return unknownRevision(s.sanitizer.excerpt(hello.Revision))
	}
	s.hello = hello
	s.agree(hello.Revision)
	return s.tell(deadline, object{"method": "notifications/initialized"})
}

func (s *session) awaitHandshake(request *message) (hello handshakeResult, failed *failure) {
	result, failed := s.await(request)
	if failed == nil && json.Unmarshal(result, &hello, lenientJSON) != nil {
		failed = errNoAnswer
	}
	return hello, failed
}

// suspectTransport gives a better diagnosis than failed if the URL answers over the other remote transport.
func (t target) suspectTransport(ctx context.Context, failed *failure) *failure {
	other := t
	other.Timeout = min(t.Timeout, defaultFallbackDelay)
	switch {
	case t.Transport == model.Stdio || !failed.mayBeTransport() || ctx.Err() != nil:
		return failed
	case t.Transport == model.SSE:
		other.Transport = model.HTTP
	default:
		other.Transport = model.SSE
	}
	session, alsoFailed := other.handshake(ctx)
	if alsoFailed != nil {
		return failed
	}
	session.close()
	return wrongTransport(t.Transport, other.Transport)
}
