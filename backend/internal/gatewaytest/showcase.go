package gatewaytest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// WatchedURI is the resource that the showcase's touch tool updates.
const WatchedURI = "test://watched"

// Showcase is a real MCP server with a tool for each thing that a proxy could break. It lists two tools a page.
type Showcase struct {
	*mcp.Server
	// cancelled carries word from the wait tool to was_cancelled.
	cancelled chan struct{}
}

// NewShowcase returns a Showcase.
func NewShowcase() *Showcase {
	server := mcp.NewServer(&mcp.Implementation{Name: "showcase", Version: "1"}, &mcp.ServerOptions{
		PageSize:           2,
		SubscribeHandler:   func(context.Context, *mcp.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *mcp.UnsubscribeRequest) error { return nil },
	})
	s := &Showcase{Server: server, cancelled: make(chan struct{}, 1)}
	s.AddResource(&mcp.Resource{URI: WatchedURI, Name: "watched"}, readWatched)
	s.DescribeEcho("Repeats its arguments.")
	for name, handler := range map[string]mcp.ToolHandler{
		"fail": fail, "elicit": elicit, "sample": sample, "resume": resume,
		"wait": s.wait, "was_cancelled": s.wasCancelled, "touch": s.touch,
	} {
		s.add(name, "", handler)
	}
	return s
}

// Stateful serves the 2025 revisions, with sessions and resumable streams.
func (s *Showcase) Stateful() http.Handler {
	return mcp.NewStreamableHTTPHandler(s.server, &mcp.StreamableHTTPOptions{EventStore: mcp.NewMemoryEventStore(nil)})
}

// Stateless serves 2026-07-28 too, in event streams or plain JSON.
func (s *Showcase) Stateless(plainJSON bool) http.Handler {
	return mcp.NewStreamableHTTPHandler(s.server, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: plainJSON, PropagateRequestCancellation: true,
	})
}

// Legacy serves the sse transport.
func (s *Showcase) Legacy() http.Handler { return mcp.NewSSEHandler(s.server, nil) }

// DescribeEcho changes the description of the echo tool.
func (s *Showcase) DescribeEcho(description string) {
	s.add("echo", description, func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return say(string(call.Params.Arguments)), nil
	})
}

func (s *Showcase) server(*http.Request) *mcp.Server { return s.Server }

func (s *Showcase) add(name, description string, handler mcp.ToolHandler) {
	schema := json.RawMessage(`{"type":"object"}`)
	s.AddTool(&mcp.Tool{Name: name, Description: description, InputSchema: schema}, handler)
}

func readWatched(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: WatchedURI, Text: "content"}}}, nil
}

func say(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func fail(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	result := say("the token " + Secret + " has no access")
	result.IsError = true
	return result, nil
}

// elicit and sample ask in the 2026 way, which the SDK turns into a request for older clients.
func elicit(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if answer, ok := call.Params.InputResponses["who"].(*mcp.ElicitResult); ok {
		name, _ := answer.Content["name"].(string)
		return say("hello " + name), nil
	}
	schema := json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)
	question := &mcp.ElicitParams{Message: "Who?", RequestedSchema: schema}
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"who": question}}, nil
}

//nolint:staticcheck // Sampling is deprecated, and servers still use it.
func sample(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if answer, ok := call.Params.InputResponses["idea"].(*mcp.CreateMessageWithToolsResult); ok {
		return &mcp.CallToolResult{Content: answer.Content}, nil
	}
	message := &mcp.SamplingMessage{Role: "user", Content: &mcp.TextContent{Text: "Any idea?"}}
	question := &mcp.CreateMessageParams{MaxTokens: 9, Messages: []*mcp.SamplingMessage{message}}
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"idea": question}}, nil
}

// resume closes its stream before it answers, so the client has to come back for the result.
func resume(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call.Extra.CloseSSEStream(mcp.CloseSSEStreamArgs{RetryAfter: 10 * time.Millisecond})
	return say("resumed"), nil
}

// wait reports progress, and then waits to be cancelled.
func (s *Showcase) wait(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	progress := &mcp.ProgressNotificationParams{
		ProgressToken: call.Params.GetProgressToken(), Progress: 1, Message: "waiting",
	}
	if err := call.Session.NotifyProgress(ctx, progress); err != nil {
		return nil, err
	}
	<-ctx.Done()
	s.cancelled <- struct{}{}
	return nil, ctx.Err()
}

func (s *Showcase) wasCancelled(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	select {
	case <-s.cancelled:
		return say("cancelled"), nil
	case <-time.After(Patience):
		return nil, errors.New("the wait tool was not cancelled")
	}
}

func (s *Showcase) touch(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return say("touched"), s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: WatchedURI})
}
