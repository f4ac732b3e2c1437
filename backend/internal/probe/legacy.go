package probe

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"

	"loadout/internal/upstream"
	"loadout/internal/wire"
)

// legacy is the link to an sse server, which says all on one stream, and first where to post messages.
type legacy struct {
	remote
	endpoint atomic.Pointer[url.URL]
}

func (l *legacy) open(ctx context.Context) *failure {
	named := make(chan struct{})
	l.work.Go(func() { l.end(l.listen(sync.OnceFunc(func() { close(named) }))) })
	select {
	case <-named:
		return nil
	case <-ctx.Done():
		return l.whyEnded(ctx)
	}
}

// listen reads the stream until it ends, and calls onEndpoint for each endpoint that it names.
func (l *legacy) listen(onEndpoint func()) *failure {
	response, failed := l.openStream(l.ctx, "")
	if failed != nil {
		return failed
	}
	defer response.Body.Close()
	l.state.Lock()
	l.cookies = l.cookies.With(response.Header)
	l.state.Unlock()
	server, _ := url.Parse(l.URL) // It has just been requested.
	return l.receiveEvents(response.Body, func(event wire.Event, data []byte) {
		if !event.IsEndpoint() {
			return
		}
		endpoint, refused := upstream.Endpoint(server, data)
		if refused != nil {
			l.end(l.redirected(refused))
			return
		}
		l.endpoint.Store(endpoint)
		onEndpoint()
	})
}

func (l *legacy) send(m *message) *failure {
	endpoint := l.endpoint.Load()
	if endpoint == nil {
		return errNoAnswer
	}
	response, failed := l.post(endpoint.String(), m)
	if failed == nil {
		_ = response.Body.Close() // A message is only acknowledged, in any words.
	}
	return failed
}

func (*legacy) close() {}
