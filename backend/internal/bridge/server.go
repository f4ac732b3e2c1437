package bridge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// server keeps a Server connected, and remembers across sessions what it offers and what the editor has asked of it.
type server struct {
	*Server
	bridge *Bridge
	// ctx ends when the server is no longer offered.
	ctx      context.Context
	stop     context.CancelFunc
	retry    *backoff
	outgoing queue

	// session is the latest, which may have ended, or nil before the first.
	session *session
	// attempts counts those at a session that are over, and failure is why the last one failed.
	attempts int
	failure  error
	listings map[*list]*listing
	// subscribed has the URIs of the resources that the editor watches.
	subscribed map[string]bool
}

func (b *Bridge) newServer(ctx context.Context, offered *Server) *server {
	s := &server{
		Server: offered, bridge: b, retry: newBackoff(longestServerPause),
		listings: map[*list]*listing{}, subscribed: map[string]bool{},
	}
	for _, kind := range lists {
		s.listings[kind] = &listing{retry: newBackoff(longestServerPause)}
	}
	s.ctx, s.stop = context.WithCancel(ctx)
	return s
}

// run opens one session after another, until the server is stopped.
func (s *server) run() {
	var initParams value
	if !s.bridge.await(s.ctx, func() bool { initParams = s.bridge.initParams; return initParams != nil }) {
		return
	}
	for {
		opened, err := s.connect(s.ctx, initParams)
		if err == nil {
			err = s.serve(opened)
		}
		if s.ctx.Err() != nil {
			return
		}
		if err == nil {
			continue
		}
		if opened == nil || !errors.Is(err, errSessionGone) { // A lost session may be all that is wrong.
			s.fail(err, opened == nil)
		}
		if !s.retry.pause(s.ctx) {
			return
		}
	}
}

// serve offers a session until it ends. It returns why it did if that was soon, and so may well happen again.
func (s *server) serve(opened *session) error {
	defer opened.close()
	began := time.Now()
	s.restore(opened)
	var recovered bool
	s.bridge.update(func() {
		recovered = s.failure != nil
		s.session, s.failure = opened, nil
		s.attempts++
	})
	if s.Connected != nil {
		s.Connected()
	}
	if recovered {
		s.bridge.Logf("%s is available again", s.Ref)
	}
	s.bridge.announce(lists...)
	<-opened.ctx.Done()
	if s.retry.resetIfSteady(began) {
		return nil
	}
	return context.Cause(opened.ctx)
}

// restore asks of a new session what the editor has asked of earlier ones.
func (s *server) restore(opened *session) {
	var level value
	var uris []string
	s.bridge.locked(func() { level, uris = s.bridge.logLevel, slices.Sorted(maps.Keys(s.subscribed)) })
	ctx, cancel := context.WithTimeout(opened.ctx, s.Connection.Timeout)
	defer cancel()
	// The tools may work though these fail.
	if level != nil && opened.offers("logging") {
		_, _ = opened.request(ctx, setLevelMethod, level)
	}
	for _, uri := range uris {
		_, _ = opened.request(ctx, subscribeMethod, encode(object{"uri": uri}))
	}
}

func (s *server) fail(cause error, wasAttempt bool) {
	err := s.unavailable(cause)
	var before error
	s.bridge.update(func() {
		if before, s.failure = s.failure, err; wasAttempt {
			s.attempts++
		}
	})
	if s.Failed != nil {
		s.Failed(diagnose(cause), err.Error())
	}
	if before == nil {
		s.bridge.Logf("%v", err)
		s.bridge.announce(tools)
	}
}

// diagnose gives a failure the nearest of a connection test's codes.
func diagnose(cause error) model.TestCode {
	refused, _ := errors.AsType[*refusal](cause)
	network, _ := errors.AsType[net.Error](cause)
	switch {
	case errors.Is(cause, errNoAnswer):
		return model.TestTimeout
	case errors.Is(cause, errNotStarted):
		return model.TestCommandNotFound
	case errors.Is(cause, errEnded):
		return model.TestExited
	case refused != nil && (refused.status == http.StatusUnauthorized || refused.status == http.StatusForbidden):
		return model.TestUnauthorized
	case network != nil:
		return model.TestRefused
	}
	return model.TestServerError
}

// unavailable words a failure for the editor, without the server's credentials.
func (s *server) unavailable(cause error) error {
	text := credential.Redactor(&s.Connection).Replace(plain(cause).Error())
	return fmt.Errorf("%s is unavailable: %s", s.Ref, credential.Printable(text))
}

// connected returns the open session. If there is none it has another attempt made at once, and waits for that.
func (s *server) connected(ctx context.Context) (opened *session, err error) {
	var attempts int
	s.bridge.locked(func() { opened, attempts = s.session, s.attempts })
	if opened.isOpen() {
		return opened, nil
	}
	s.retry.wake()
	isOver := s.bridge.await(ctx, func() bool {
		opened, err = s.session, s.failure
		return opened.isOpen() || s.attempts > attempts && err != nil || s.ctx.Err() != nil
	})
	switch {
	case !isOver:
		return nil, context.Cause(ctx)
	case opened.isOpen():
		return opened, nil
	case s.ctx.Err() != nil:
		return nil, s.unavailable(errors.New("its task has finished"))
	}
	return nil, err
}

// request sends a request, and again in a new session if the server had forgotten the old one.
func (s *server) request(ctx context.Context, method string, params value) (result value, err error) {
	if timeout := s.Connection.ToolTimeout; timeout > 0 && method == callMethod {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimeout(timeout))
		defer cancel()
	}
	for range 2 {
		var opened *session
		if opened, err = s.connected(ctx); err != nil {
			return nil, err
		}
		result, err = opened.request(ctx, method, params)
		// Only a refusal shows that the request was not served. One that was cut off with its session may have been.
		if refused, ok := errors.AsType[*refusal](err); !ok || !errors.Is(refused, errSessionGone) {
			break
		}
	}
	if err == nil {
		return result, nil
	}
	if answered, ok := plain(err).(*jsonrpc.Error); ok { //nolint:errorlint // One that is wrapped is not the server's.
		return nil, answered
	}
	return nil, s.unavailable(err)
}
