package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/model"
	"loadout/internal/upstream"
)

const (
	// deleteTimeout bounds the DELETE that ends the server's session.
	deleteTimeout  = time.Second
	revisionHeader = "Mcp-Protocol-Version"
)

// remote is the link to an http or sse server. As go-sdk's RoundTripper it sees every request and reply.
type remote struct{ *session }

func (r *remote) Connect(ctx context.Context) (mcp.Connection, error) {
	client := &http.Client{Transport: r}
	if r.Transport == model.SSE {
		stream, err := (&mcp.SSEClientTransport{Endpoint: r.URL, HTTPClient: client}).Connect(ctx)
		return messagesOnly{stream}, err
	}
	transport := &mcp.StreamableClientTransport{
		Endpoint: r.URL, HTTPClient: client, DisableStandaloneSSE: true, MaxRetries: -1,
	}
	return transport.Connect(ctx)
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodDelete {
		ctx, cancel := context.WithTimeout(request.Context(), deleteTimeout)
		defer cancel()
		return r.send(ctx, request)
	}
	if cause := r.cause.Load(); cause != nil {
		return nil, cause
	}
	response, err := r.send(r.ctx, request) // go-sdk lets some requests outlive their context.
	if err != nil {
		return nil, r.fail(r.unreachable(err))
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{limitedReader{response.Body, r.session}, response.Body}
	if failed := r.checkReply(response); failed != nil {
		_ = response.Body.Close()
		return nil, r.fail(failed)
	}
	return response, nil
}

func (r *remote) send(ctx context.Context, request *http.Request) (*http.Response, error) {
	request = request.Clone(ctx)
	// go-sdk tells only its own connections which revision was agreed, and the recorder is not one.
	if revision := r.recorder.lastReplies().revision; isKnownRevision(revision) {
		request.Header.Set(revisionHeader, revision)
	}
	upstream.SetHeaders(request.Header, r.Headers)
	return r.transports.To(&r.Connection).RoundTrip(request)
}

func (r *remote) explainTimeout() *failure {
	return &failure{
		code:    model.TestTimeout,
		message: fmt.Sprintf("%s did not answer within %s.", model.Origin(r.URL), r.Timeout),
		remedy: "Check that the server is up and that no firewall drops the connection. " +
			"If it is slow to wake, raise startupTimeoutSeconds.",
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
