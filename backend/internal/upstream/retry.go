package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"syscall"
	"time"
)

// maxRetries bounds how many stale connections one request goes through.
const maxRetries = 8

// roundTrip sends a request, and sends it again if the server had closed the pooled connection before it arrived.
// A request that the server may have read is never repeated, since a tool would run twice.
func (t *serverTransport) roundTrip(request *http.Request) (*http.Response, error) {
	for retries := 0; ; retries++ {
		a := &attempt{origin: t.origin, repeatable: request.Body == nil || request.GetBody != nil}
		a.trace.GotConn, a.trace.PutIdleConn = a.gotConn, a.putIdleConn
		if err := a.ticket.take(request.Context(), t.origin.dials); err != nil {
			return nil, err
		}
		response, err := t.pool.RoundTrip(request.WithContext(a.watch(request)))
		// A request that was given up says nothing about the server.
		a.ticket.end(request.Context().Err() == nil && !a.connected.Load())
		if err != nil && a.wasIdle && !a.retired && request.Context().Err() == nil {
			t.origin.noteClose(a.idle)
		}
		if err != nil && a.certificateAsked.Load() && request.Context().Err() == nil {
			return nil, fmt.Errorf("%w: %w", ErrClientCertificate, err)
		}
		if err == nil || retries == maxRetries || !a.repeatable || !a.cameTooLate(err) {
			return response, err
		}
		if request, err = resend(request, request.URL); err != nil {
			return nil, err
		}
	}
}

// attempt is one try at sending a request.
type attempt struct {
	origin                      *origin
	repeatable                  bool
	trace                       httptrace.ClientTrace
	ticket                      dialTicket
	connected, certificateAsked atomic.Bool
	http1Use
}

// watch returns the context through which the attempt learns what becomes of a request.
func (a *attempt) watch(request *http.Request) context.Context {
	ctx := httptrace.WithClientTrace(request.Context(), &a.trace)
	if request.URL.Scheme == "https" {
		return context.WithValue(ctx, certificateAsked{}, &a.certificateAsked)
	}
	return ctx
}

// http1Use is a request's use of an HTTP/1 connection, if it has one.
// HTTP/2 tells by itself which requests a server has not seen, and net/http repeats those.
type http1Use struct {
	conn   *countedConn
	number int
	// before is how much had been written to the connection.
	before          int64
	reused, wasIdle bool
	idle            time.Duration
	// retired says that the connection was closed unused, since the server was about to close it.
	retired bool
}

func (a *attempt) gotConn(info httptrace.GotConnInfo) {
	conn, multiplexed := info.Conn, false
	for {
		secure, ok := conn.(*tls.Conn)
		if !ok {
			break
		}
		multiplexed = multiplexed || secure.ConnectionState().NegotiatedProtocol == "h2"
		conn = secure.NetConn()
	}
	a.connected.Store(true)
	a.ticket.connected(multiplexed)
	a.http1Use = http1Use{}
	counted, ok := conn.(*countedConn)
	if !ok || multiplexed {
		return
	}
	a.http1Use = http1Use{
		conn: counted, number: counted.take(a.origin), before: counted.written.Load(),
		reused: info.Reused, wasIdle: info.WasIdle, idle: info.IdleTime,
	}
	if a.retired = a.repeatable && info.Reused && info.WasIdle && a.origin.mayClose(info.IdleTime); a.retired {
		_ = counted.Close() // Nothing can be written now, so the request goes on to another connection.
	}
}

func (a *attempt) putIdleConn(err error) {
	if err == nil && a.conn != nil {
		a.conn.rest(a.number)
	}
}

// cameTooLate reports whether the server provably closed the connection before any of the request had reached it.
//
// The packet that closes a connection in order acknowledges all that had arrived by then. A reset proves nothing:
// the server may have read the request, and failed before its acknowledgement was due.
func (a *attempt) cameTooLate(err error) bool {
	if !a.reused {
		return false
	}
	// net/http does not export this error, which says that it saw the close before it wrote.
	if a.retired || err.Error() == "http: server closed idle connection" {
		return true
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) || a.conn.failed.Load() {
		return false
	}
	received := a.conn.received.Load()
	return received > 0 && received <= a.before
}
