package bridge

import (
	"context"
	"sync"

	"loadout/internal/model"
)

// queue keeps messages in order, though each has a goroutine of its own. A command may count on that.
type queue struct {
	mu   sync.Mutex
	last chan struct{}
}

// turn is a place in a queue. The zero turn is in none.
type turn struct {
	// before is closed when all earlier turns are over.
	before chan struct{}
	end    func()
}

func (q *queue) join() turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	before, own := q.last, make(chan struct{})
	q.last = own
	return turn{before, sync.OnceFunc(func() {
		go func() {
			if before != nil {
				<-before
			}
			close(own)
		}()
	})}
}

func (t turn) wait(ctx context.Context) {
	if t.before != nil {
		select {
		case <-t.before:
		case <-ctx.Done():
		}
	}
}

// leave lets the next one go, and is called before anything that may take long. It may be called again.
func (t turn) leave() {
	if t.end != nil {
		t.end()
	}
}

type turnKey struct{}

func withTurn(ctx context.Context, t turn) context.Context {
	return context.WithValue(ctx, turnKey{}, t)
}

func turnOf(ctx context.Context) turn {
	t, _ := ctx.Value(turnKey{}).(turn)
	return t
}

// queueUp moves a request from the editor's queue to the server's, where it holds up no other server's.
func (s *server) queueUp(ctx context.Context) (_ context.Context, leave func()) {
	var own turn
	if s.Connection.Transport == model.Stdio { // Requests over HTTP have no order.
		own = s.outgoing.join()
	}
	turnOf(ctx).leave()
	return withTurn(ctx, own), own.leave
}
