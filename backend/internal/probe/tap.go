package probe

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// tap sits between go-sdk and a link, and keeps the replies as the server wrote them.
// The gateway digests a tool's own bytes, and go-sdk's decoding would drop fields and round numbers.
type tap struct {
	mcp.Connection
	transport mcp.Transport

	mu      sync.Mutex
	pending jsonrpc.Request // A test has one call open at a time.
	replies replies
}

// replies is what the server last said.
type replies struct {
	revision string
	page     json.RawMessage
	refusal  *jsonrpc.Error
}

func (t *tap) heard() replies {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.replies
}

func (t *tap) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	t.Connection = connection
	return t, nil
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.mu.Lock()
		t.pending = *request
		t.mu.Unlock()
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		t.record(response)
	}
	return message, err
}

func (t *tap) record(response *jsonrpc.Response) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if response.ID != t.pending.ID {
		return
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](response.Error)
	// A server that will not do the older handshake said more when it refused the newer one.
	if t.replies.refusal == nil || !refusesRevision(refusal) {
		t.replies.refusal = refusal
	}
	switch t.pending.Method {
	case "initialize":
		var hello struct{ ProtocolVersion string }
		_ = json.Unmarshal(response.Result, &hello) // go-sdk rejects what does not decode.
		t.replies.revision = hello.ProtocolVersion
	case "tools/list":
		t.replies.page, response.Result = response.Result, json.RawMessage("{}")
	}
}

func refusesRevision(refusal *jsonrpc.Error) bool {
	return refusal != nil && refusal.Code == mcp.CodeUnsupportedProtocolVersion
}

func isKnownRevision(revision string) bool {
	return slices.Contains(mcp.SupportedProtocolVersions(), revision)
}
