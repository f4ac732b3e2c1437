package probe

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"loadout/internal/upstream"
	"loadout/internal/wire"
)

const (
	// deleteTimeout bounds the DELETE that ends the server's session.
	deleteTimeout = time.Second
	// defaultRetry is how long to wait before resuming a stream, unless the server says.
	defaultRetry = time.Second
)

// streamable is the link to an http server, which answers a request in the reply to its POST, as a rule.
type streamable struct {
	remote
	listening atomic.Bool
}

func (*streamable) open(context.Context) *failure { return nil }

func (s *streamable) send(m *message) *failure {
	response, failed := s.post(s.URL, m)
	if failed != nil {
		return failed
	}
	defer response.Body.Close()
	if m.method != wire.DiscoverMethod {
		s.join(response.Header)
	}
	switch kind := wire.BodyOf(http.MethodPost, response); {
	case m.id == "":
		return nil
	case response.StatusCode == http.StatusAccepted:
		return s.listenFor(m)
	case kind == wire.EventBody:
		return s.follow(m.ctx, response.Body)
	case kind != wire.JSONBody:
		return wrongBody(kind)
	}
	body, err := io.ReadAll(response.Body)
	if errors.Is(err, upstream.ErrEncoding) {
		return s.unreachable(err)
	}
	wire.BlankMark(body)
	s.receive(body)
	return s.strayOr(errNoAnswer) // Unless that has finished the message.
}

// join takes up the session that a reply names. As in the gateway, only the cookies that come with its name are kept.
func (s *streamable) join(reply http.Header) {
	s.state.Lock()
	defer s.state.Unlock()
	if id := reply.Get(wire.SessionHeader); id != "" && id != s.sessionID {
		s.sessionID, s.cookies = id, s.cookies.With(reply)
	}
}

// follow reads a stream until ctx ends. If the server ends it first and has given an event an ID, it is resumed.
func (s *streamable) follow(ctx context.Context, stream io.ReadCloser) *failure {
	lastEvent, retry := "", defaultRetry
	for {
		failed := s.receiveEvents(stream, func(event wire.Event, _ []byte) {
			if event.ID != "" {
				lastEvent = event.ID
			}
			if milliseconds, err := strconv.ParseUint(event.Retry, 10, 32); err == nil {
				retry = time.Duration(milliseconds) * time.Millisecond
			}
		})
		_ = stream.Close()
		if lastEvent == "" {
			return failed
		}
		select {
		case <-ctx.Done():
			return failed
		case <-time.After(retry):
		}
		response, failed := s.openStream(ctx, lastEvent) //nolint:bodyclose // The next round closes it.
		if failed != nil {
			return failed
		}
		stream = response.Body
	}
}

// listenFor opens the stream on which a server answers a request that it has only acknowledged. Agents have that
// open from the handshake on, so the server may have dropped this answer, and is asked again.
func (s *streamable) listenFor(m *message) *failure {
	if s.agreedRevision() == "" {
		return errNoAnswer
	}
	if s.listening.Swap(true) {
		return nil
	}
	response, failed := s.openStream(s.ctx, "")
	if failed != nil {
		return errNoAnswer
	}
	s.work.Go(func() { s.end(s.follow(s.ctx, response.Body)) })
	return s.send(m)
}

func (s *streamable) close() {
	s.work.Wait()
	if s.sessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), deleteTimeout)
	defer cancel()
	if response, _ := s.do(ctx, http.MethodDelete, s.URL, headerFor(s.agreedRevision(), "*/*"), nil); response != nil {
		_ = response.Body.Close() // The test's outcome is already known.
	}
}
