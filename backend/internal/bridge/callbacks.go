package bridge

import (
	"context"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// handleRequest passes a server's request to the editor: for sampling, elicitation, roots, or a job that came of one.
func (s *session) handleRequest(ctx context.Context, method string, params value) (value, error) {
	b := s.server.bridge
	if method == "ping" {
		return emptyObject, nil
	}
	// A server may be ready before the editor, which is waiting for the others.
	if !b.await(ctx, func() bool { return b.isInitialized && b.hasAnswered }) {
		return nil, context.Cause(ctx)
	}
	switch {
	case b.IsSingle:
		return b.editor.call(ctx, method, params)
	case strings.HasPrefix(method, "tasks/"):
		return s.askAboutJobs(ctx, method, params)
	}
	params = relatedJobPath.editText(params, s.server.qualify)
	params = path{"_meta", "progressToken"}.edit(params, func(token value) value {
		return encode(s.server.qualify(string(token)))
	})
	result, err := b.editor.call(ctx, method, params)
	if err != nil {
		return nil, err
	}
	if id := newJobPath.text(result); id != "" {
		b.update(func() { b.jobOwners[id] = s.server })
	}
	return relatedJobPath.editText(result, func(id string) string {
		return strings.TrimPrefix(id, s.server.qualify(""))
	}), nil
}

// askAboutJobs keeps a server to the jobs that the editor runs for it. Another's may hold what the user typed.
func (s *session) askAboutJobs(ctx context.Context, method string, params value) (value, error) {
	b := s.server.bridge
	isForeign := func(job value) (isForeign bool) {
		b.locked(func() { isForeign = b.jobOwners[jobPath.text(job)] != s.server })
		return isForeign
	}
	if method != jobs.method && isForeign(params) {
		return nil, rpcErrorf(jsonrpc.CodeInvalidParams, "Unknown task.")
	}
	result, err := b.editor.call(ctx, method, params)
	if err != nil || method != jobs.method {
		return result, err
	}
	return path{jobs.key}.edit(result, func(all value) value {
		return encode(slices.DeleteFunc(decode[[]value](all), isForeign))
	}), nil
}

// handleNotification passes a server's notification to the editor.
func (s *session) handleNotification(method string, params value) {
	b := s.server.bridge
	var isReady bool
	b.locked(func() { isReady = b.hasAnswered })
	if !isReady || method == "notifications/subscriptions/acknowledged" {
		return // The editor has yet to list anything, or made no such subscription.
	}
	if !b.IsSingle {
		switch method {
		case "notifications/resources/updated":
			params = uriPath.editText(params, func(uri string) string { return b.publish(s.server, uri) })
		case jobStatusMethod:
			params = jobPath.editText(params, s.server.qualify)
		}
		params = relatedJobPath.editText(params, s.server.qualify)
	}
	_ = b.editor.notify(method, params) // If the editor has gone, its input ends too.
}
