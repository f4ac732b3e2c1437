package upstream

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// countedConn is a connection that can say, once it is closed, how much of what was written had arrived.
// It tells its origin when the server closes it.
type countedConn struct {
	net.Conn
	// received is zero if it is not known.
	written, received atomic.Int64
	// failed says that the connection met an error other than an orderly close.
	failed atomic.Bool

	mu        sync.Mutex
	origin    *origin
	uses      int
	idleSince time.Time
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
	if !errors.Is(err, net.ErrClosed) {
		c.wake()
	}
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

// take notes that a request has the connection, and returns the number of that use.
func (c *countedConn) take(of *origin) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.origin, c.idleSince = of, time.Time{}
	c.uses++
	return c.uses
}

// rest notes the end of a use, unless the next has begun.
func (c *countedConn) rest(use int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if use == c.uses {
		c.idleSince = time.Now()
	}
}

// wake follows a read. All that a server says on an idle connection is that it closes it.
func (c *countedConn) wake() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.idleSince.IsZero() {
		c.origin.noteClose(time.Since(c.idleSince))
		c.idleSince = time.Time{}
	}
}
