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

// recorder sits between go-sdk and a link, and keeps the replies as the server wrote them.
// The gateway digests a tool's own bytes, and go-sdk's decoding would drop fields and round numbers.
type recorder struct {
	mcp.Connection
	transport mcp.Transport
	fail      func(*failure) error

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

func (r *recorder) lastReplies() replies {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.replies
}

func (r *recorder) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := r.transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	r.Connection = connection
	return r, nil
}

func (r *recorder) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		r.mu.Lock()
		r.pending = *request
		r.mu.Unlock()
	}
	return r.Connection.Write(ctx, message)
}

func (r *recorder) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := r.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		r.record(response)
	}
	if failed := checkValues(message); failed != nil {
		return nil, r.fail(failed)
	}
	return message, err
}

func (r *recorder) record(response *jsonrpc.Response) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if response.ID != r.pending.ID {
		return
	}
	refusal, _ := errors.AsType[*jsonrpc.Error](response.Error)
	// A server that will not do the older handshake said more when it refused the newer one.
	if r.replies.refusal == nil || !refusesRevision(refusal) {
		r.replies.refusal = refusal
	}
	switch r.pending.Method {
	case "initialize":
		var hello struct{ ProtocolVersion string }
		_ = json.Unmarshal(response.Result, &hello) // go-sdk rejects what does not decode.
		r.replies.revision = hello.ProtocolVersion
	case "tools/list":
		r.replies.page, response.Result = response.Result, json.RawMessage("{}")
	}
}

func refusesRevision(refusal *jsonrpc.Error) bool {
	return refusal != nil && refusal.Code == mcp.CodeUnsupportedProtocolVersion
}

func isKnownRevision(revision string) bool {
	return slices.Contains(mcp.SupportedProtocolVersions(), revision)
}
