package gateway

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"

	"loadout/internal/model"
	"loadout/internal/wire"
)

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

// receive turns the server's reply into the client's. After an error nothing of it is relayed.
func (x *exchange) receive(response *http.Response) (err error) {
	var body io.Reader = response.Body
	mediaType, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	mediaType = strings.ToLower(strings.TrimSpace(mediaType))
	x.relayHeaders(response.Header)
	switch {
	case response.StatusCode/100 != 2:
		body, err = x.receiveError(response, body)
	case mediaType == streamType:
		response.ContentLength = -1
		response.Header.Set("Content-Type", streamType)
		response.Header.Set("X-Accel-Buffering", "no") // For an nginx in front of Loadout.
		x.replyStarted()
		body = newStream(x, body)
	default:
		body, err = x.receiveDocument(response, mediaType, body)
	}
	if err != nil {
		return err
	}
	if response.ContentLength >= 0 {
		response.Header.Set("Content-Length", strconv.FormatInt(response.ContentLength, 10))
	}
	response.Trailer = nil
	response.Body = &relayedBody{x: x, source: body, response: response, original: response.Body}
	return nil
}

// relayedBody is the body that the client gets.
type relayedBody struct {
	x        *exchange
	source   io.Reader
	response *http.Response
	original io.Closer
}

// Read notes a failure that comes too late to be answered. The proxy then drops the connection.
func (b *relayedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.x.giveUp(b.x.diagnose(err))
	}
	return n, err
}

// Close also drops the trailers, which arrive after the headers were filtered.
func (b *relayedBody) Close() error {
	err := b.original.Close()
	b.response.Trailer = nil
	return err
}

// relayHeaders keeps only what MCP needs, and so no cookie, challenge or location.
func (x *exchange) relayHeaders(header http.Header) {
	session := header.Get(sessionHeader)
	maps.DeleteFunc(header, func(name string, _ []string) bool {
		return name != "Allow" && name != "Retry-After" && name != "Mcp-Protocol-Version"
	})
	header.Set("Cache-Control", "no-store, no-transform")
	if session != "" && session == x.session {
		header.Set(sessionHeader, x.request.Header.Get(sessionHeader))
	} else if session != "" {
		x.session = session
		header.Set(sessionHeader, x.sign(sessionHeader, session))
	}
}

// receiveDocument handles a successful reply that is not a stream. A whole one gets a length, which spares a flush.
func (x *exchange) receiveDocument(response *http.Response, mediaType string, body io.Reader) (io.Reader, error) {
	message, whole, err := x.hold(body)
	if err != nil {
		return nil, err
	}
	if mediaType == jsonType {
		response.Header.Set("Content-Type", jsonType)
	} else {
		message, whole = nil, true // A forgiving client might read it all the same.
	}
	if !whole {
		return x.skim(message, body), nil
	}
	asked := len(x.pending)
	if message, err = wire.EditReplies(message, x.inspect); err != nil {
		return nil, err
	}
	answersElsewhere := response.StatusCode == http.StatusAccepted || x.legacy
	if len(x.pending) == asked && len(x.awaited()) > 0 && !answersElsewhere {
		return nil, x.badReply("did not answer in JSON-RPC. Check that its URL is an MCP endpoint")
	}
	x.settleAll(model.CallSent)
	response.ContentLength = int64(len(message))
	return bytes.NewReader(message), nil
}
