package gateway

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"loadout/internal/model"
	"loadout/internal/upstream"
	"loadout/internal/wire"
)

// notifyWait is how long a server has to take a message that is the gateway's own.
const notifyWait = 2 * time.Second

// notifier posts the gateway's own messages in the session of a call, which it may outlast.
type notifier struct {
	route       *route
	task        *model.Task
	destination *url.URL
	header      http.Header
}

func (c *call) notifier() notifier {
	header := http.Header{
		"Accept": {wire.JSONType + ", " + wire.StreamType}, "Content-Type": ofJSON, "User-Agent": {""},
	}
	if version := c.header.Get(wire.VersionHeader); version != "" && len(version) <= model.MaxLabelBytes {
		header.Set(wire.VersionHeader, version)
	}
	if c.session != "" {
		header.Set(wire.SessionHeader, c.session)
	}
	c.authorize(header)
	return notifier{c.route, c.live.Task, c.destination, header}
}

// authorize adds the credentials, and the session's cookies, to the headers of a request.
func (c *call) authorize(header http.Header) {
	upstream.SetHeaders(header, c.auth.headers)
	c.cookies.AddTo(header)
}

// post sends each message once. Nothing depends on the replies.
func (n notifier) post(ctx context.Context, messages ...[]byte) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), notifyWait)
	defer cancel()
	header := n.header.Clone()
	if n.route.credentials.expiring().renewIn(ctx, n.task, header) != nil {
		return
	}
	for _, message := range messages {
		request := &http.Request{
			Method: http.MethodPost, URL: n.destination, Header: header,
			ContentLength: int64(len(message)), GetBody: inMemory(message),
		}
		request.Body, _ = request.GetBody() // It cannot fail.
		if response, err := n.route.upstream.RoundTrip(request.WithContext(ctx)); err == nil {
			_ = response.Body.Close() // Nothing is read from it.
		}
	}
}
