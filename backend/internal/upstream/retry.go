package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"syscall"
)

// maxRetries bounds how many stale connections one request goes through.
const maxRetries = 8

// roundTrip sends a request, and sends it again if the server had closed the pooled connection before it arrived.
// A request that the server may have read is never repeated, since a tool would run twice.
func (t *serverTransport) roundTrip(request *http.Request) (*http.Response, error) {
	for retries := 0; ; retries++ {
		a := &attempt{}
		a.trace.GotConn = a.gotConn
		if err := a.turn.take(request.Context(), t.dials); err != nil {
			return nil, err
		}
		response, err := t.pool.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), &a.trace)))
		// A request that was given up says nothing about the server.
		a.turn.end(request.Context().Err() == nil && !a.connected.Load())
		repeatable := request.Body == nil || request.GetBody != nil
		if err == nil || retries == maxRetries || !repeatable || !a.cameTooLate(err) {
			return response, err
		}
		if request, err = resend(request, request.URL); err != nil {
			return nil, err
		}
	}
}

// attempt is one try at sending a request.
type attempt struct {
	trace     httptrace.ClientTrace
	turn      dialTurn
	connected atomic.Bool
	// pooled is the HTTP/1 connection that was reused, if any, and before is how much had been written to it.
	// HTTP/2 tells by itself which requests a server has not seen, and net/http repeats those.
	pooled *countedConn
	before int64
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
	a.turn.connected(multiplexed)
	a.pooled = nil
	if counted, ok := conn.(*countedConn); ok && info.Reused && !multiplexed {
		a.pooled, a.before = counted, counted.written.Load()
	}
}

// cameTooLate reports whether the server provably closed the connection before any of the request had reached it.
//
// The packet that closes a connection in order acknowledges all that had arrived by then. A reset proves nothing:
// the server may have read the request, and failed before its acknowledgement was due.
func (a *attempt) cameTooLate(err error) bool {
	if a.pooled == nil {
		return false
	}
	// net/http does not export this error, which says that it saw the close before it wrote.
	if err.Error() == "http: server closed idle connection" {
		return true
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) || a.pooled.failed.Load() {
		return false
	}
	received := a.pooled.received.Load()
	return received > 0 && received <= a.before
}

// countedConn is a connection that can say, once it is closed, how much of what was written had arrived.
type countedConn struct {
	net.Conn
	// received is zero if it is not known.
	written, received atomic.Int64
	// failed says that the connection met an error other than an orderly close.
	failed atomic.Bool
}

func dialCounted(dialer *net.Dialer) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &countedConn{Conn: conn}, nil
	}
}

func (c *countedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.note(err)
	return n, err
}

func (c *countedConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.written.Add(int64(n))
	c.note(err)
	return n, err
}

func (c *countedConn) note(err error) {
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, syscall.EPIPE) && !errors.Is(err, net.ErrClosed) {
		c.failed.Store(true)
	}
}

func (c *countedConn) Close() error {
	c.received.CompareAndSwap(0, acknowledged(c.Conn))
	return c.Conn.Close()
}
