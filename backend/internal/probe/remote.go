package probe

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"loadout/internal/model"
	"loadout/internal/upstream"
	"loadout/internal/wire"
)

// remote is what the links to http and sse servers share.
type remote struct {
	*session

	// sessionID is the server's, if it has named one, and cookies came with that or with a legacy stream.
	state     sync.Mutex
	sessionID string
	cookies   upstream.Cookies
}

// do makes a request in the session, and returns a successful reply, whose body is within the session's limits.
func (r *remote) do(
	ctx context.Context, method, address string, header http.Header, body []byte,
) (*http.Response, *failure) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, notMCP("The URL cannot be requested.") // The cause would quote it.
	}
	request.Header = header
	upstream.SetHeaders(header, r.Headers)
	r.state.Lock()
	r.cookies.AddTo(header)
	if r.sessionID != "" {
		header.Set(wire.SessionHeader, r.sessionID)
	}
	r.state.Unlock()

	response, err := r.transportTo(&r.Connection).RoundTrip(request)
	if err != nil {
		return nil, r.unreachable(err)
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{limitedReader{response.Body, r.session}, response.Body}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, r.explainStatus(request.URL, response)
	}
	return response, nil
}

func (r *remote) post(address string, m *message) (*http.Response, *failure) {
	header := headerFor(m.revision, wire.JSONType+", "+wire.StreamType)
	header.Set("Content-Type", wire.JSONType)
	if m.revision >= wire.StatelessRevision && m.method != "" {
		header.Set(wire.MethodHeader, m.method)
	}
	return r.do(m.ctx, http.MethodPost, address, header, m.body)
}

// openStream asks for a stream of events or, given the last one that was seen, for the rest of one.
func (r *remote) openStream(ctx context.Context, lastEvent string) (*http.Response, *failure) {
	header := headerFor(r.agreedRevision(), wire.StreamType)
	if lastEvent != "" {
		header.Set("Last-Event-Id", lastEvent)
	}
	response, failed := r.do(ctx, http.MethodGet, r.URL, header, nil)
	if failed != nil {
		return nil, failed
	}
	if kind := wire.BodyOf(http.MethodGet, response); kind != wire.EventBody {
		_ = response.Body.Close()
		return nil, wrongBody(kind)
	}
	return response, nil
}

func headerFor(revision, accept string) http.Header {
	header := http.Header{"Accept": {accept}}
	if revision != "" {
		header.Set(wire.VersionHeader, revision)
	}
	return header
}

func (r *remote) explainTimeout() *failure {
	f := &failure{
		code:    model.TestTimeout,
		message: fmt.Sprintf("%s did not answer within %s.", model.Origin(r.URL), r.Timeout),
		remedy: "Check that the server is up and that no firewall drops the connection. " +
			"If it is slow to wake, raise startupTimeoutSeconds.",
	}
	if r.received.Load() > 0 {
		f.remedy = "The server was reached. Look in its own log for why it left a request unanswered, " +
			"and check that no proxy holds back its events. If it is only slow, raise startupTimeoutSeconds."
	}
	return f
}
