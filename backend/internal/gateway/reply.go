package gateway

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"loadout/internal/model"
	"loadout/internal/wire"
)

// acknowledgementWait is how long the body of a mere acknowledgement may take. Clients do not wait for it at all.
const acknowledgementWait = 250 * time.Millisecond

// receive turns the server's reply into the client's. After an error nothing of it is relayed.
func (c *call) receive(server *http.Response) (*http.Response, error) {
	// A new response has none of the server's trailers, nor the request with its credentials.
	reply := &http.Response{
		StatusCode:    server.StatusCode,
		Header:        c.relayedHeaders(server.Header),
		ContentLength: server.ContentLength,
	}
	if c.session != "" {
		c.route.sessions.note(c, server.StatusCode)
	}
	// What is relayed of them is held more than once.
	if !c.charge(3 * headerBytes(server.Header)) {
		return nil, errNoRoom
	}
	var (
		body io.Reader
		err  error
	)
	switch kind := wire.BodyOf(c.request.Method, server); {
	case server.StatusCode/100 != 2:
		body, err = c.receiveError(reply, server.Body)
	case kind == wire.EventBody:
		body = c.receiveStream(reply, server.Body)
	default:
		body, err = c.receiveDocument(reply, kind, server.Body)
	}
	if err != nil {
		return nil, err
	}
	if reply.ContentLength >= 0 {
		reply.Header.Set("Content-Length", strconv.FormatInt(reply.ContentLength, 10))
	}
	reply.Body = &relayedBody{call: c, source: body}
	return reply, nil
}

// relayedBody is the body that the client gets.
type relayedBody struct {
	call   *call
	source io.Reader
	// total is how much has been read.
	total int
}

// Read notes a failure that comes too late to be answered.
func (b *relayedBody) Read(p []byte) (int, error) {
	n, err := b.source.Read(p)
	b.total += n
	b.call.message.advance(b.total, n)
	if err != nil && !errors.Is(err, io.EOF) {
		b.call.giveUp(b.call.diagnose(err))
	}
	return n, err
}

// Close ends the call. The source may point into a buffer that other calls will now use, so it is dropped.
func (b *relayedBody) Close() error {
	b.source = http.NoBody
	b.call.close()
	return nil
}

func (c *call) receiveStream(response *http.Response, body io.Reader) io.Reader {
	response.ContentLength = -1
	response.Header.Set("Content-Type", wire.StreamType)
	response.Header.Set("X-Accel-Buffering", "no") // For an nginx in front of Loadout.
	c.replyStarted()
	return newStream(c, body)
}

// receiveDocument handles a successful reply that is not a stream. A whole one gets a length, which spares a flush.
func (c *call) receiveDocument(response *http.Response, kind wire.Body, body io.ReadCloser) (io.Reader, error) {
	answersElsewhere := response.StatusCode == http.StatusAccepted || c.legacy
	acknowledges := answersElsewhere || kind != wire.JSONBody
	if acknowledges && response.ContentLength != 0 {
		// It is read only so that its connection can be used again.
		defer time.AfterFunc(acknowledgementWait, func() { _ = body.Close() }).Stop()
	}
	message, whole, err := c.holdMessage(body, response.ContentLength)
	switch {
	case err != nil && (!acknowledges || c.ctx.Err() != nil):
		return nil, err
	case err != nil || kind != wire.JSONBody:
		message, whole = nil, true // A forgiving client might read it all the same.
	default:
		response.Header["Content-Type"] = ofJSON
	}
	if !whole {
		response.ContentLength = -1 // Redaction may change it.
		return c.passThrough(message, body), nil
	}
	asked, settle := len(c.pending), c.settleAny
	if answersElsewhere {
		settle = c.settle // An acknowledgement may look like an answer without an ID.
	}
	if message, err = c.inspectAll(message, settle); err != nil {
		return nil, err
	}
	if len(c.pending) == asked && len(c.awaited()) > 0 && !answersElsewhere {
		return nil, badReply(c.route.ref, "did not answer in JSON-RPC. Check that its URL is an MCP endpoint")
	}
	c.settleAll(model.CallSent, "")
	response.ContentLength = int64(len(message))
	return bytes.NewReader(message), nil
}
