package bridge

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/model"
)

// session is one connection to a server, from its handshake to its end.
type session struct {
	*peer
	server *server
	// remote is nil for a command, and stateless for a server that takes initialize.
	remote    *remote
	stateless *stateless
	// initResult is the result of initialize.
	initResult   value
	capabilities map[string]value
}

// connect opens a session, in which the server meets the editor as it has introduced itself.
func (s *server) connect(ctx context.Context, initParams value) (*session, error) {
	opened := &session{server: s}
	opened.peer = newPeer(ctx, opened)
	timeout := s.Connection.Timeout
	timer := time.AfterFunc(timeout, func() { opened.end(errTimeout(timeout)) })
	defer timer.Stop()
	err := opened.dial()
	if err == nil {
		go func() { opened.end(opened.read()) }()
		err = opened.handshake(initParams)
	}
	if err != nil {
		opened.end(err)
		opened.close()
		return nil, context.Cause(opened.ctx)
	}
	opened.capabilities = membersOf(path{"capabilities"}.get(opened.initResult))
	return opened, nil
}

var errNoAnswer = errors.New("it did not answer")

func errTimeout(timeout time.Duration) error { return fmt.Errorf("%w within %s", errNoAnswer, timeout) }

func (s *session) dial() error {
	conn := &s.server.Connection
	if conn.Transport == model.Stdio {
		started, err := startCommand(s.server.Server, s.server.bridge.Stderr)
		if err == nil {
			s.conn = started
		}
		return err
	}
	s.remote = &remote{server: s.server.Server, transport: s.server.bridge.transports.To(conn)}
	var err error
	s.conn, err = s.remote.connect(s.ctx)
	return err
}

func (s *session) handshake(initParams value) (err error) {
	// A client may not cancel initialize, so only the session's end stops the wait.
	s.initResult, err = s.call(context.WithoutCancel(s.ctx), "initialize", initParams)
	// A server without a session has no way to ask the editor for anything, except in the stateless revision.
	isSessionless := err == nil && s.remote != nil && !s.remote.isLegacy() && s.conn.SessionID() == ""
	if (isSessionless || mayWantStateless(err)) && s.discover(initParams) == nil {
		return nil
	}
	if err != nil {
		return err
	}
	if s.remote != nil {
		s.remote.agree(path{"protocolVersion"}.text(s.initResult))
	}
	if err := s.notify("notifications/initialized", nil); err != nil {
		return err
	}
	if s.remote != nil && !s.remote.isLegacy() {
		go func() {
			if err := s.remote.listen(s.ctx, s.conn.SessionID(), s.receive); err != nil {
				s.end(err)
			}
		}()
	}
	return nil
}

// mayWantStateless reports whether a server has refused initialize itself, and was not just out of order.
func mayWantStateless(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.isFinal()
	}
	answered, ok := err.(*jsonrpc.Error) //nolint:errorlint // go-sdk wraps one of its own around any failure to send.
	return ok && answered.Code != jsonrpc.CodeInternalError
}

// request is call in the revision that the server speaks.
func (s *session) request(ctx context.Context, method string, params value) (value, error) {
	if s.stateless != nil {
		return s.stateless.request(ctx, method, params)
	}
	result, err := s.call(ctx, method, params)
	if errors.Is(err, errSessionGone) {
		s.end(errSessionGone)
	}
	return result, err
}

// notifyLater sends a notification, of which a stateless server takes none, and does not wait for it to arrive.
func (s *session) notifyLater(method string, params value) {
	if s.stateless != nil {
		return
	}
	own := s.server.outgoing.join()
	go func() {
		defer own.leave()
		own.wait(s.ctx)
		_ = s.notify(method, params) // The next request finds out what is wrong.
	}()
}

func (s *session) offers(capability string) bool { return s.capabilities[capability].Kind() == '{' }

func (s *session) isOpen() bool { return s != nil && s.ctx.Err() == nil }

// close returns once the session's process has ended.
func (s *session) close() {
	s.end(nil)
	if s.conn != nil {
		_ = s.conn.Close() // The server forgets the session in its own time.
	}
}

// plain strips an error of what go-sdk and net/http put around it, which includes the URL. What is left of a server's
// refusal is its own JSON-RPC error.
func plain(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if refused, ok := errors.AsType[*refusal](err); ok && refused.cause != nil {
		return refused.cause
	}
	return err
}
