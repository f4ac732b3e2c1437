package bridge

import (
	"context"
	"slices"
	"strings"
	"sync"

	"loadout/internal/model"
	"loadout/internal/wire"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	callMethod        = "tools/call"
	setLevelMethod    = "logging/setLevel"
	subscribeMethod   = "resources/subscribe"
	unsubscribeMethod = "resources/unsubscribe"
	progressMethod    = "notifications/progress"
)

var (
	namePath = path{"name"}
	uriPath  = path{"uri"}
)

// handleRequest takes the editor's requests.
func (b *Bridge) handleRequest(ctx context.Context, method string, params value) (value, error) {
	var hasBegun bool
	b.locked(func() { hasBegun = b.initParams != nil })
	switch {
	case method == "initialize":
		turnOf(ctx).leave()
		return b.initialize(ctx, params)
	case method == "ping":
		return emptyObject, nil
	case method == wire.DiscoverMethod:
		return nil, errNoMethod // That makes a newer editor send initialize.
	case !hasBegun && !b.awaitFor(ctx, shortestPause, func() bool { return b.initParams != nil }):
		return nil, rpcErrorf(jsonrpc.CodeInvalidRequest, "Send initialize first.")
	}
	// A script sends its requests without waiting for the answer to initialize.
	b.await(ctx, func() bool { return b.hasAnswered })
	turnOf(ctx).wait(ctx)
	if i := slices.IndexFunc(lists, func(kind *list) bool { return kind.method == method }); i >= 0 {
		return b.list(ctx, lists[i]), nil
	}
	if method == setLevelMethod {
		return b.setLogLevel(ctx, params)
	}
	if method == callMethod && b.isStatusCall(params) {
		return b.status(ctx), nil
	}
	s, params, err := b.route(ctx, method, params)
	if err != nil {
		return nil, err
	}
	ctx, leave := s.queueUp(ctx)
	defer leave()
	result, err := s.request(ctx, method, params)
	if err != nil {
		return nil, err
	}
	switch method {
	case subscribeMethod:
		b.update(func() { s.subscribed[uriPath.text(params)] = true })
	case unsubscribeMethod:
		b.update(func() { delete(s.subscribed, uriPath.text(params)) })
	}
	return b.forEditor(s, result), nil
}

// route returns the server that a request is for, and the params as that server knows them.
func (b *Bridge) route(ctx context.Context, method string, params value) (*server, value, error) {
	if b.IsSingle {
		if servers := b.offered(); len(servers) > 0 {
			return servers[0], params, nil
		}
		return nil, nil, b.missing("The server is unavailable.")
	}
	switch method {
	case callMethod:
		return b.routeName(ctx, tools, namePath, params)
	case "prompts/get":
		return b.routeName(ctx, prompts, namePath, params)
	case "resources/read", subscribeMethod, unsubscribeMethod:
		return b.routeURI(ctx, uriPath, params)
	case "completion/complete":
		if (path{"ref", "type"}).text(params) == "ref/prompt" {
			return b.routeName(ctx, prompts, path{"ref", "name"}, params)
		}
		return b.routeURI(ctx, path{"ref", "uri"}, params)
	case "tasks/get", "tasks/result", "tasks/cancel":
		id := jobPath.text(params)
		if s, own := b.unqualify(id); s != nil {
			return s, jobPath.setText(params, own), nil
		}
		return nil, nil, rpcErrorf(jsonrpc.CodeInvalidParams, "Unknown task %q.", id)
	}
	return nil, nil, errNoMethod
}

func (b *Bridge) routeName(ctx context.Context, kind *list, at path, params value) (*server, value, error) {
	name := at.text(params)
	var found target
	look := func() { found = b.named[kind][name] }
	if b.locked(look); found.ref == "" && isShortened(name) {
		b.join(ctx, kind) // An editor may remember a name from an earlier run.
		b.locked(look)
	}
	if found.ref == "" {
		// The server decides on one that it does not list, and the gateway logs that.
		b.locked(func() { found = b.namer().split(name) })
	}
	s := b.serverOf(found.ref)
	if s == nil {
		return nil, nil, b.missing("Unknown " + kind.noun + " " + string(encode(name)) + ".")
	}
	return s, s.unmarkArguments(at.setText(params, found.name)), nil
}

func (b *Bridge) routeURI(ctx context.Context, at path, params value) (*server, value, error) {
	uri := at.text(params)
	var refs []string
	var own string
	look := func() { refs, own = b.uris.resolve(uri) }
	if b.locked(look); len(refs) == 0 {
		b.join(ctx, resources)
		b.join(ctx, templates)
		b.locked(look)
	}
	if len(refs) == 0 {
		b.locked(func() { refs = b.guessOwners(uri) })
	}
	if len(refs) > 1 {
		for i, ref := range refs {
			refs[i] = mark(ref, uri)
		}
		return nil, nil, rpcErrorf(jsonrpc.CodeInvalidParams,
			"Several servers may have this resource. Ask for one of %s.", model.Join(refs))
	}
	if len(refs) == 1 {
		if s := b.serverOf(refs[0]); s != nil {
			return s, at.setText(params, own), nil
		}
	}
	return nil, nil, mcp.ResourceNotFoundError(uri)
}

// guessOwners needs the lock. It is for a resource that no server lists.
func (b *Bridge) guessOwners(uri string) []string {
	if refs := b.uris.ofScheme(uri); len(refs) > 0 {
		return refs
	}
	sessions := slices.DeleteFunc(b.openSessions(), func(s *session) bool { return !s.offers("resources") })
	if len(sessions) != 1 {
		return nil
	}
	return []string{sessions[0].server.Ref}
}

// missing refuses a request for something that the bridge lacks, and says what is known of the reason.
func (b *Bridge) missing(text string) error {
	b.locked(func() { text = strings.TrimSpace(text + " " + b.offer.Notice) })
	return rpcErrorf(jsonrpc.CodeInvalidParams, "%s", text)
}

func (b *Bridge) setLogLevel(ctx context.Context, params value) (value, error) {
	var sessions []*session
	b.update(func() { b.logLevel, sessions = params, b.openSessions() })
	turnOf(ctx).leave()
	if b.IsSingle && len(sessions) > 0 {
		return sessions[0].server.request(ctx, setLevelMethod, params)
	}
	ctx, cancel := context.WithTimeout(ctx, refreshWait)
	defer cancel()
	var setting sync.WaitGroup
	for _, opened := range sessions {
		if opened.offers("logging") {
			setting.Go(func() { _, _ = opened.request(ctx, setLevelMethod, params) }) // No server fails the others.
		}
	}
	setting.Wait()
	return emptyObject, nil
}

// handleNotification takes the editor's notifications.
func (b *Bridge) handleNotification(method string, params value) {
	var sessions []*session
	switch {
	case method == "notifications/initialized":
		b.update(func() { b.isInitialized = true })
	case b.IsSingle || method == "notifications/roots/list_changed":
		b.locked(func() { sessions = b.openSessions() })
	case method == progressMethod:
		if s, token := b.unqualify(progressPath.text(params)); s != nil && value(token).IsValid() {
			params = with(params, object{progressPath[0]: value(token)})
			b.locked(func() { sessions = append(sessions, s.session) })
		}
	case method == jobStatusMethod:
		b.locked(func() {
			if s := b.jobOwners[jobPath.text(params)]; s != nil {
				sessions = append(sessions, s.session)
			}
		})
	}
	for _, opened := range sessions {
		if opened.isOpen() {
			opened.notifyLater(method, params)
		}
	}
}
