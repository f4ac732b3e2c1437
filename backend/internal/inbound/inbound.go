// Package inbound bounds the memory of the connections that clients open.
//
// Anyone can open one and leave it idle, send half a request, or not read the reply. Refusing new connections would
// let them lock everybody out. So past a limit the server closes those that weigh most, and among equals those that
// have stood longest. A handler protects its connection while it works for someone whom it knows.
package inbound

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Listener accepts connections, and keeps the weight of those that are not protected within a limit.
type Listener struct {
	*net.TCPListener
	limit atomic.Int64
	// weight is that of the connections which are not protected.
	weight atomic.Int64
	// clock orders the requests of all connections.
	clock atomic.Int64

	mu   sync.Mutex
	open map[*Conn]struct{}
}

// Limit returns a listener for a server, and sets the server's ConnContext and ConnState. limit is in bytes.
func Limit(server *http.Server, on *net.TCPListener, limit int) *Listener {
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, unwrap(c))
	}
	server.ConnState = func(c net.Conn, state http.ConnState) { unwrap(c).enter(state) }
	l := &Listener{TCPListener: on, open: map[*Conn]struct{}{}}
	l.SetLimit(limit)
	return l
}

type connKey struct{}

// From returns the connection that a request came on, or nil. A nil one can be protected and aborted, to no effect.
func From(ctx context.Context) *Conn {
	conn, _ := ctx.Value(connKey{}).(*Conn)
	return conn
}

// unwrap finds the Conn under those that other listeners have put around it.
func unwrap(c net.Conn) *Conn {
	if wrapper, ok := c.(interface{ NetConn() net.Conn }); ok {
		return unwrap(wrapper.NetConn())
	}
	return c.(*Conn)
}

// crowdedPause slows a burst of connections near the limit. Otherwise its last could close its first before anyone
// had read them.
const crowdedPause = time.Millisecond

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	if limit := l.limit.Load(); l.weight.Load() > limit-limit/8 {
		time.Sleep(crowdedPause)
	}
	accepted, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	conn := &Conn{TCPConn: accepted, listener: l}
	l.mu.Lock()
	l.open[conn] = struct{}{}
	l.mu.Unlock()
	conn.enter(http.StateNew)
	return conn, nil
}

// Used returns the weight of the connections that are not protected.
func (l *Listener) Used() int { return int(l.weight.Load()) }

// Limit returns the most that they may weigh.
func (l *Listener) Limit() int { return int(l.limit.Load()) }

// SetLimit closes connections until they are within a new limit.
func (l *Listener) SetLimit(bytes int) {
	l.limit.Store(int64(bytes))
	l.shed()
}

// shed closes connections if they weigh too much. It goes well below the limit, so that it seldom has to sort them.
func (l *Listener) shed() {
	limit := l.limit.Load()
	if l.weight.Load() <= limit {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.weight.Load() <= limit {
		return
	}
	type candidate struct {
		conn         *Conn
		class, since int64
	}
	var candidates []candidate
	for conn := range l.open {
		if weight, since := conn.standing(); weight > 0 {
			candidates = append(candidates, candidate{conn, weight / usualBytes, since})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.class, a.class), cmp.Compare(a.since, b.since))
	})
	for _, next := range candidates {
		if l.weight.Load() <= limit-limit/8 {
			return
		}
		next.conn.Abort()
	}
}
