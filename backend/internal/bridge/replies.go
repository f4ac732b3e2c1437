package bridge

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/wire"
)

// cleanReply turns a reply into a stream of events that each hold one message. go-sdk ends a session at the first
// heartbeat, batch or byte-order mark, which the gateway and the official TypeScript client accept.
func cleanReply(request *http.Request, response *http.Response, isLegacy bool) (*http.Response, error) {
	clean := &cleanEvents{Closer: response.Body, isLegacy: isLegacy}
	switch kind := wire.BodyOf(request.Method, response); {
	case isLegacy && request.Method == http.MethodPost:
		return response, nil
	case response.StatusCode == http.StatusAccepted:
		// An answer comes on another stream, if one is due, so this one says nothing until the request is over.
		silent, ending := io.Pipe()
		context.AfterFunc(request.Context(), func() { ending.Close() })
		clean.source = wire.NewEventReader(silent)
	case kind == wire.EventBody:
		clean.source = wire.NewEventReader(response.Body)
	case kind == wire.JSONBody:
		body, err := readLimited(response.Body)
		if err != nil {
			response.Body.Close()
			return nil, err
		}
		eachMessage(body, clean.addMessage)
	default:
		return response, nil
	}
	response.Header.Set("Content-Type", wire.StreamType)
	response.Body = clean
	return response, nil
}

// cleanEvents is the body of a clean reply.
type cleanEvents struct {
	io.Closer
	// source is nil if all is in unread.
	source   *wire.EventReader
	unread   bytes.Buffer
	isLegacy bool
}

func (c *cleanEvents) Read(p []byte) (int, error) {
	for c.unread.Len() == 0 && c.source != nil {
		event, data, err := readEvent(c.source, c.addMessage)
		switch {
		case err != nil:
			return 0, err
		case c.isLegacy && event.IsEndpoint():
			c.add(wire.Event{Name: event.Name, HasData: true}, bytes.TrimSpace(data))
		case !c.isLegacy && event.ID+event.Retry != "":
			c.add(wire.Event{ID: event.ID, Retry: event.Retry}, nil)
		}
	}
	return c.unread.Read(p)
}

func (c *cleanEvents) addMessage(_ jsonrpc.Message, text []byte) {
	for _, lineEnd := range []byte("\r\n") { // In JSON these are only ever white space.
		if bytes.IndexByte(text, lineEnd) >= 0 {
			text = bytes.ReplaceAll(text, []byte{lineEnd}, nil)
		}
	}
	c.add(wire.Event{HasData: true}, text)
}

func (c *cleanEvents) add(event wire.Event, data []byte) {
	c.unread.Write(event.Append(c.unread.AvailableBuffer(), data))
}

// readEvent reads the next event of a stream, and visits the messages in it.
func readEvent(events *wire.EventReader, visit func(jsonrpc.Message, []byte)) (wire.Event, []byte, error) {
	if err := events.Next(); err != nil {
		return wire.Event{}, nil, err
	}
	data, err := readLimited(events)
	if err != nil {
		return wire.Event{}, nil, err
	}
	if events.Event().IsMessage() && len(data) > 0 {
		eachMessage(data, visit)
	}
	return events.Event(), data, nil
}

func readLimited(source io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(source, maxMessageBytes+1))
	if len(data) > maxMessageBytes {
		return nil, errTooLarge
	}
	return data, err
}
