package inbound

import (
	"bytes"
	"net"
	"net/http"
	"sync"
)

// What net/http takes for a connection.
const (
	// baseBytes is for its goroutine and its two buffers.
	baseBytes = 16 << 10
	// bytesPerHeaderLine is for an entry of the map of headers, beside its text.
	bytesPerHeaderLine = 160
	// usualBytes is more than a connection with any ordinary request weighs. A heavier one cannot be protected.
	usualBytes = 64 << 10
	// maxBodyBytes is as much of a body as counts. Those who read a longer one have a budget for it.
	maxBodyBytes = 16 << 10
)

// Conn is a client's connection.
type Conn struct {
	*net.TCPConn
	listener *Listener

	mu sync.Mutex
	// These are the bytes for the request in progress, and for the write in progress.
	header, body, writing int
	// counted is the connection's part of the listener's weight.
	counted                   int
	since                     int64
	active, protected, closed bool
}

// update is reweigh, and makes room for what that adds.
func (c *Conn) update(change func()) {
	if c.reweigh(change) > 0 {
		c.listener.shed()
	}
}

// reweigh changes the connection, and its part of the listener's weight with it.
func (c *Conn) reweigh(change func()) (added int) {
	c.mu.Lock()
	change()
	weight := baseBytes + c.header + c.body + c.writing
	if c.closed || c.protected && baseBytes+c.header < usualBytes {
		weight = 0
	}
	added = weight - c.counted
	c.counted = weight
	c.mu.Unlock()
	if added != 0 {
		c.listener.weight.Add(int64(added))
	}
	return added
}

func (c *Conn) standing() (weight, since int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return int64(c.counted), c.since
}

func (c *Conn) enter(state http.ConnState) {
	defer c.listener.shed()
	c.reweigh(func() {
		c.since = c.listener.clock.Add(1)
		// net/http reports a connection as active once it has read the headers.
		if c.active = state == http.StateActive; !c.active {
			c.header, c.body = 0, 0
		}
	})
}

func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	if n > 0 {
		c.update(func() { c.count(p[:n]) })
	}
	return n, err
}

func (c *Conn) count(read []byte) {
	if c.active {
		c.body = min(c.body+len(read), maxBodyBytes)
		return
	}
	// The start of a body may come with the headers, and its lines are no entries.
	headers, _, _ := bytes.Cut(read, []byte("\r\n\r\n"))
	c.header += 2*len(read) + bytesPerHeaderLine*bytes.Count(headers, []byte("\n"))
}

// Write counts what a client that does not read would leave waiting: p, and the buffer that it was copied from.
func (c *Conn) Write(p []byte) (int, error) {
	if len(p) > baseBytes {
		c.update(func() { c.writing = 2 * min(len(p), usualBytes) })
		defer c.update(func() { c.writing = 0 })
	}
	return c.TCPConn.Write(p)
}

// Protect keeps the connection from being closed to make room. The caller must bound how many it protects.
func (c *Conn) Protect() {
	if c != nil {
		c.update(func() { c.protected = true })
	}
}

// Unprotect undoes Protect. Room is made only once net/http has sent the end of the reply: in a burst, connections
// that queued to make room before that would close each other.
func (c *Conn) Unprotect() {
	if c != nil {
		c.reweigh(func() { c.protected, c.since = false, c.listener.clock.Add(1) })
	}
}

// Abort ends the connection, and so any read or write that waits for the client. It does not block.
func (c *Conn) Abort() {
	if c != nil {
		c.update(func() { c.closed = true })
		_ = c.TCPConn.Close() // It may be closed already.
	}
}

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.update(func() { c.closed = true })
	c.listener.mu.Lock()
	delete(c.listener.open, c)
	c.listener.mu.Unlock()
	return c.TCPConn.Close()
}
