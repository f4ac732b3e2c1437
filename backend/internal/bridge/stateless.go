package bridge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"loadout/internal/wire"
)

// maxRounds is how often a server may ask for more input before it answers a request.
const maxRounds = 10

// stateless speaks for the editor to a server that has no sessions. What a session would remember goes with each
// request, and what the server would ask of the editor comes as the result of one.
type stateless struct {
	*session
	// identity is for the _meta of every request.
	identity object

	mu       sync.Mutex
	logLevel string
	// watches has the way to end each subscription to a resource.
	watches map[string]context.CancelFunc
}

// discover is the handshake of the stateless revision.
func (s *session) discover(initParams value) error {
	editor := membersOf(initParams)
	client := &stateless{session: s, watches: map[string]context.CancelFunc{}, identity: object{
		mcp.MetaKeyProtocolVersion:    wire.StatelessRevision,
		mcp.MetaKeyClientInfo:         editor["clientInfo"],
		mcp.MetaKeyClientCapabilities: with(editor["capabilities"], object{"tasks": nil}),
	}}
	ctx, cancel := context.WithTimeout(s.ctx, s.server.Connection.Timeout/3) // Some older servers ignore it.
	defer cancel()
	result, err := s.call(ctx, wire.DiscoverMethod, client.stamp(nil))
	if err != nil {
		return err
	}
	if !slices.Contains(decode[[]string](path{"supportedVersions"}.get(result)), wire.StatelessRevision) {
		return errors.New("it speaks no revision of MCP that Loadout knows")
	}
	s.stateless = client
	s.initResult = asInitResult(result, editor["protocolVersion"], s.server.Ref)
	changes := object{}
	for _, list := range []string{"tools", "prompts", "resources"} {
		if decode[bool](path{"capabilities", list, "listChanged"}.get(result)) {
			changes[list+"ListChanged"] = true
		}
	}
	if len(changes) > 0 {
		go client.listen(s.ctx, changes)
	}
	return nil
}

// asInitResult turns the result of server/discover into one of initialize.
func asInitResult(result, revision value, ref string) value {
	members := membersOf(result)
	initResult := object{
		"protocolVersion": revision,
		"capabilities":    with(members["capabilities"], nil),
		"serverInfo":      object{"name": ref, "version": ""},
	}
	if info := (path{mcp.MetaKeyServerInfo}).get(members["_meta"]); wire.IsObject(info) {
		initResult["serverInfo"] = info
	}
	if instructions := members["instructions"]; instructions.Kind() == '"' {
		initResult["instructions"] = instructions
	}
	return encode(initResult)
}

func (s *stateless) stamp(params value) value {
	meta := maps.Clone(s.identity)
	s.mu.Lock()
	if s.logLevel != "" {
		meta[mcp.MetaKeyLogLevel] = s.logLevel //nolint:staticcheck // Editors still ask for logs.
	}
	s.mu.Unlock()
	return with(params, object{"_meta": with(path{"_meta"}.get(params), meta)})
}

func (s *stateless) request(ctx context.Context, method string, params value) (value, error) {
	switch method {
	case setLevelMethod:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.logLevel = path{"level"}.text(params)
		return emptyObject, nil
	case subscribeMethod, unsubscribeMethod:
		s.watch(uriPath.text(params), method == subscribeMethod)
		return emptyObject, nil
	case callMethod:
		if s.remote != nil {
			tool := s.server.definition(ctx, namePath.text(params))
			headers := wire.ParamHeaders(path{"inputSchema"}.get(tool), path{"arguments"}.get(params))
			ctx = context.WithValue(ctx, headersKey{}, headers)
		}
	}
	for range maxRounds {
		result, err := s.call(ctx, method, s.stamp(params))
		if err != nil {
			return nil, err
		}
		members := membersOf(result)
		if decode[string](members["resultType"]) != "input_required" {
			return forSessions(result, members), nil
		}
		if params, err = s.withInput(ctx, params, members); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("it keeps asking for more input")
}

// forSessions drops what a client of the earlier revisions would refuse.
func forSessions(result value, members map[string]value) value {
	dropped := object{"resultType": nil}
	if !wire.IsObject(members["structuredContent"]) {
		dropped["structuredContent"] = nil // The content has it as text.
	}
	return with(result, dropped)
}

// withInput asks the editor for what a result requires, and returns the params of the next round.
func (s *stateless) withInput(ctx context.Context, params value, result map[string]value) (value, error) {
	requests, responses := membersOf(result["inputRequests"]), object{}
	for _, key := range slices.Sorted(maps.Keys(requests)) {
		response, err := s.handleRequest(ctx, path{"method"}.text(requests[key]), path{"params"}.get(requests[key]))
		if err != nil {
			return nil, err
		}
		responses[key] = response
	}
	next := object{"inputResponses": responses, "requestState": nil}
	if state, ok := result["requestState"]; ok {
		next["requestState"] = state
	}
	return with(params, next), nil
}

func (s *stateless) watch(uri string, isWanted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch stop, isWatched := s.watches[uri]; {
	case isWanted && !isWatched:
		var ctx context.Context
		ctx, s.watches[uri] = context.WithCancel(s.ctx)
		go s.listen(ctx, object{"resourceSubscriptions": []string{uri}})
	case !isWanted && isWatched:
		stop()
		delete(s.watches, uri)
	}
}

// listen keeps a subscription open. Its notifications arrive as any others do.
func (s *stateless) listen(ctx context.Context, notifications object) {
	for retry := newBackoff(longestStreamPause); ; {
		began := time.Now()
		_, err := s.call(ctx, "subscriptions/listen", s.stamp(encode(object{"notifications": notifications})))
		retry.resetIfSteady(began)
		if hasCode(err, jsonrpc.CodeMethodNotFound) || !retry.pause(ctx) {
			return
		}
	}
}
