package probe

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/model"
)

const (
	maxRedirects = 5
	// goodbyeTimeout bounds the DELETE that ends the server's session.
	goodbyeTimeout = time.Second
	revisionHeader = "Mcp-Protocol-Version"
)

// remote is the link to an http or sse server. As go-sdk's RoundTripper it sees every request, so it is the one
// place that adds the headers and keeps them within the URL's origin.
type remote struct{ *session }

func (r *remote) Connect(ctx context.Context) (mcp.Connection, error) {
	client := &http.Client{Transport: r, CheckRedirect: r.checkRedirect}
	if r.Transport == model.SSE {
		stream, err := (&mcp.SSEClientTransport{Endpoint: r.URL, HTTPClient: client}).Connect(ctx)
		return messagesOnly{stream}, err
	}
	return (&mcp.StreamableClientTransport{Endpoint: r.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: -1}).Connect(ctx)
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if model.Origin(request.URL.String()) != model.Origin(r.URL) {
		return nil, r.note(r.foreignOrigin(request))
	}
	if request.Method == http.MethodDelete {
		ctx, cancel := context.WithTimeout(request.Context(), goodbyeTimeout)
		defer cancel()
		return r.send(ctx, request)
	}
	if noted := r.noted.Load(); noted != nil {
		return nil, noted
	}
	response, err := r.send(r.ctx, request) // go-sdk lets some requests outlive their context.
	if err != nil {
		return nil, r.note(r.unreachable(err))
	}
	if failed := r.receive(response); failed != nil {
		_ = response.Body.Close()
		return nil, r.note(failed)
	}
	return response, nil
}

func (r *remote) send(ctx context.Context, request *http.Request) (*http.Response, error) {
	request = request.Clone(ctx)
	// go-sdk tells only its own connections which revision was agreed, and the tap is not one.
	if revision := r.tap.heard().revision; isKnownRevision(revision) {
		request.Header.Set(revisionHeader, revision)
	}
	for _, header := range r.Headers {
		request.Header.Set(header.Name, header.Value)
	}
	return r.transport.RoundTrip(request)
}

// receive meters the reply's body, and says what is wrong with a reply that go-sdk could not use.
func (r *remote) receive(response *http.Response) *failure {
	var body io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" && response.ContentLength != 0 {
		var err error
		if body, err = gzip.NewReader(body); err != nil {
			return serverError("The server's answer claims to be gzip, and is not.")
		}
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{meter{body, r.session}, response.Body}
	return r.judge(response)
}

func (r *remote) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return r.note(r.redirected(next, "again and again, last to"))
	case next.Method != via[0].Method:
		return r.note(r.redirected(next, fmt.Sprintf("with status %d, which drops the request's body, to", next.Response.StatusCode)))
	}
	return nil
}

func (r *remote) silence() *failure {
	return &failure{
		code:    model.TestTimeout,
		message: fmt.Sprintf("%s did not answer within %s.", model.Origin(r.URL), r.Timeout),
		remedy:  "Check that the server is up and that no firewall drops the connection. If it is slow to wake, raise startupTimeoutSeconds.",
	}
}

// messagesOnly passes over an sse stream's keep-alive events, on which go-sdk would give up.
type messagesOnly struct{ mcp.Connection }

func (c messagesOnly) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		if message, err := c.Connection.Read(ctx); err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return message, err
		}
	}
}
