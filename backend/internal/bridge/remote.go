package bridge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/model"
	"loadout/internal/upstream"
	"loadout/internal/wire"
)

const (
	// deleteTimeout bounds the end of a session, since an editor soon kills a server that it has closed.
	deleteTimeout = time.Second
)

// errSessionGone says that a request was not served, because the server has forgotten its session.
var errSessionGone = errors.New("it has ended the session")

// remote carries the requests of one session with an http or sse server, for go-sdk's transport.
type remote struct {
	server    *Server
	transport http.RoundTripper

	mu       sync.Mutex
	revision string
	cookies  upstream.Cookies
}

func (r *remote) connect(ctx context.Context) (mcp.Connection, error) {
	const unlimited = -1 // cleanReply has the limit.
	address, client := r.server.Connection.URL, &http.Client{Transport: r}
	if r.isLegacy() {
		return (&mcp.SSEClientTransport{Endpoint: address, HTTPClient: client, MaxEventSize: unlimited}).Connect(ctx)
	}
	return (&mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, MaxEventSize: unlimited}).Connect(ctx)
}

func (r *remote) isLegacy() bool { return r.server.Connection.Transport == model.SSE }

func (r *remote) agree(revision string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.revision = revision
}

// RoundTrip implements http.RoundTripper.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodDelete {
		ctx, cancel := context.WithTimeout(request.Context(), deleteTimeout)
		defer cancel()
		return r.transport.RoundTrip(r.prepare(request.WithContext(ctx)))
	}
	response, err := r.send(request)
	if err != nil {
		return nil, err
	}
	return cleanReply(request, response, r.isLegacy())
}

// send returns a successful reply, or an error that says what the server made of the request.
func (r *remote) send(request *http.Request) (*http.Response, error) {
	response, err := r.transport.RoundTrip(r.prepare(request))
	if err == nil && response.StatusCode == http.StatusUnauthorized && r.server.Renew != nil {
		response.Body.Close()
		if err := r.server.Renew(request.Context()); err != nil {
			return nil, err
		}
		response, err = r.transport.RoundTrip(r.prepare(request))
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be reached: %w", model.Origin(r.server.Connection.URL), err)
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		return nil, refusalOf(request, response)
	}
	if response.Header.Get(wire.SessionHeader) != "" || r.isLegacy() {
		r.mu.Lock()
		r.cookies = r.cookies.With(response.Header)
		r.mu.Unlock()
	}
	return response, nil
}

// headersKey is the key, in a call's context, of headers for its request alone.
type headersKey struct{}

func (r *remote) prepare(request *http.Request) *http.Request {
	request = request.Clone(request.Context())
	if request.GetBody != nil {
		request.Body, _ = request.GetBody() // It is in memory.
	}
	own, _ := request.Context().Value(headersKey{}).(http.Header)
	maps.Copy(request.Header, own)
	upstream.SetHeaders(request.Header, r.server.Connection.Headers)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cookies.AddTo(request.Header)
	if r.revision != "" {
		request.Header.Set(wire.VersionHeader, r.revision)
	}
	return request
}

// refusal is a reply with an error status.
type refusal struct {
	status int
	// cause is errSessionGone, the JSON-RPC error in the reply, or nil.
	cause error
}

func (r *refusal) Unwrap() error { return r.cause }

func (r *refusal) Error() string {
	if r.cause != nil {
		return r.cause.Error()
	}
	return fmt.Sprintf("it answered HTTP %d %s", r.status, http.StatusText(r.status))
}

// isFinal reports whether the same request would be refused again.
func (r *refusal) isFinal() bool {
	switch r.status {
	case http.StatusUnauthorized, http.StatusConflict, http.StatusTooManyRequests:
		return false
	}
	return r.status < http.StatusInternalServerError || r.status == http.StatusNotImplemented
}

// noSession has the words in which many servers say with 400 what the specification says with 404.
var noSession = regexp.MustCompile(`(?i)\b(no valid|invalid( or missing)?|unknown|expired) session( id|\W*$|[."])|` +
	`\bsession( id)? (not found|expired)|server not initialized`)

func refusalOf(request *http.Request, response *http.Response) *refusal {
	const maxErrorBytes = 64 << 10
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // The status says enough.
	refused := &refusal{status: response.StatusCode}
	answer := decode[jsonrpc.Error](path{"error"}.get(body))
	if answer.Message != "" {
		refused.cause = &answer
	}
	isGone := refused.status == http.StatusNotFound ||
		refused.status == http.StatusBadRequest && answer.Code != jsonrpc.CodeInvalidParams && noSession.Match(body)
	if isGone && request.Header.Get(wire.SessionHeader) != "" {
		refused.cause = errSessionGone
	}
	return refused
}

// listen keeps open the stream on which a server speaks unasked, which go-sdk does only for its own sessions.
// It returns nil if the server has none.
func (r *remote) listen(ctx context.Context, sessionID string, receive func(jsonrpc.Message)) error {
	retry, lastEvent, wasOpen := newBackoff(longestStreamPause), "", false
	for {
		response, err := r.openStream(ctx, sessionID, lastEvent)
		refused, _ := errors.AsType[*refusal](err)
		switch {
		case err == nil:
			opened := time.Now()
			for events := wire.NewEventReader(response.Body); err == nil; {
				var event wire.Event
				event, _, err = readEvent(events, func(message jsonrpc.Message, _ []byte) { receive(message) })
				if event.ID != "" {
					lastEvent = event.ID
				}
			}
			response.Body.Close()
			wasOpen = true
			retry.resetIfSteady(opened)
		case refused != nil && refused.isFinal() && lastEvent != "":
			lastEvent = "" // It may have forgotten only that event.
		case wasOpen && errors.Is(err, errSessionGone):
			return err
		case refused != nil && refused.isFinal():
			return nil
		}
		if !retry.pause(ctx) {
			return nil
		}
	}
}

func (r *remote) openStream(ctx context.Context, sessionID, lastEvent string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.server.Connection.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", wire.StreamType)
	for name, text := range map[string]string{wire.SessionHeader: sessionID, "Last-Event-Id": lastEvent} {
		if text != "" {
			request.Header.Set(name, text)
		}
	}
	response, err := r.send(request)
	if err == nil && wire.BodyOf(http.MethodGet, response) != wire.EventBody {
		response.Body.Close()
		return nil, &refusal{status: response.StatusCode}
	}
	return response, err
}
