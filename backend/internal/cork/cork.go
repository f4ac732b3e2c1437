// Package cork sends a whole HTTP reply in one write.
//
// net/http sends any reply over 4 KB in two, and each write wakes the client. A snapshot or a list is that large.
package cork

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"sync"
)

// Serve is server.Serve, on connections that Write can cork. It adds to the server's ConnContext.
func Serve(server *http.Server, on net.Listener) error {
	earlier := server.ConnContext
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		if earlier != nil {
			ctx = earlier(ctx, c)
		}
		return context.WithValue(ctx, connKey{}, c)
	}
	return server.Serve(listener{on})
}

type (
	connKey  struct{}
	listener struct{ net.Listener }
)

func (l listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &conn{tcpConn: accepted.(tcpConn)}, nil
}

// tcpConn can be half closed, which net/http does so that a client who is still sending gets to read a refusal.
type tcpConn interface {
	net.Conn
	CloseWrite() error
}

type conn struct {
	tcpConn
	// held collects what is written while the connection is corked. Only the handler's goroutine writes then.
	held *bytes.Buffer
}

func (c *conn) Write(p []byte) (int, error) {
	if c.held != nil {
		return c.held.Write(p)
	}
	return c.tcpConn.Write(p)
}

// NetConn returns the connection that this one wraps.
func (c *conn) NetConn() net.Conn { return c.tcpConn }

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// maxCorked is the size past which a second write no longer matters.
const maxCorked = 64 << 10

// Write sends the headers, which must give the Content-Length, and the body. A client that has gone cannot be told.
func Write(w http.ResponseWriter, r *http.Request, body []byte) {
	c, ok := r.Context().Value(connKey{}).(*conn)
	if !ok || len(body) > maxCorked {
		_, _ = w.Write(body)
		return
	}
	held := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(held)
	held.Reset()
	c.held = held
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
	c.held = nil
	if _, err := c.Write(held.Bytes()); err != nil {
		_ = c.Close() // The server takes the reply for sent, and must not go on to another request.
	}
}
