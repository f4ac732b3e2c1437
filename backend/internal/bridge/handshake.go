package bridge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"loadout/internal/wire"
)

const (
	// firstWait is how long a slow server may hold up the others. Some editors keep the first list that they get.
	firstWait = 3 * time.Second
	// loneWait is for a start at which no server is ready, and so none is held up. Some editors give up at ten.
	loneWait = 8 * time.Second
)

// capabilities are all that a server may turn out to have, since one can join at any time.
var capabilities = object{
	"tools":       object{"listChanged": true},
	"prompts":     object{"listChanged": true},
	"resources":   object{"listChanged": true, "subscribe": true},
	"completions": object{},
	"logging":     object{},
	"tasks":       object{"list": object{}, "cancel": object{}, "requests": object{"tools": object{"call": object{}}}},
}

// initialize lets the servers begin their own handshakes, and answers when they are done or have had their time.
func (b *Bridge) initialize(ctx context.Context, params value) (value, error) {
	revision := path{"protocolVersion"}.text(params)
	if !slices.Contains(wire.SessionRevisions, revision) {
		revision = wire.SessionRevisions[0]
	}
	var isRepeat bool
	b.update(func() {
		if isRepeat = b.initParams != nil; !isRepeat {
			b.initParams = with(params, object{"protocolVersion": revision})
		}
	})
	if isRepeat {
		return nil, rpcErrorf(jsonrpc.CodeInvalidRequest, "The session is already initialized.")
	}
	isSettled := func() bool {
		return b.offers > 0 && !slices.ContainsFunc(b.servers, func(s *server) bool { return s.attempts == 0 })
	}
	b.awaitFor(ctx, firstWait, isSettled)
	b.awaitFor(ctx, loneWait-firstWait, func() bool { return isSettled() || len(b.openSessions()) > 0 })

	var sessions []*session
	b.update(func() { sessions, b.hasAnswered = b.openSessions(), true })
	if b.IsSingle && len(sessions) > 0 {
		return sessions[0].initResult, nil
	}
	result := object{
		"protocolVersion": revision,
		"capabilities":    capabilities,
		"serverInfo":      object{"name": ownName, "title": "Loadout", "version": b.Version},
	}
	if instructions := joinInstructions(sessions); instructions != "" {
		result["instructions"] = instructions
	}
	return encode(result), nil
}

// openSessions needs the lock.
func (b *Bridge) openSessions() (sessions []*session) {
	for _, s := range b.servers {
		if s.session.isOpen() {
			sessions = append(sessions, s.session)
		}
	}
	return sessions
}

func joinInstructions(sessions []*session) string {
	var parts []string
	for _, opened := range sessions {
		if text := strings.TrimSpace(path{"instructions"}.text(opened.initResult)); text != "" {
			const part = "# %[1]s\n\nThe names of this server's tools and prompts start with %[1]s_ here.\n\n%[2]s"
			parts = append(parts, fmt.Sprintf(part, opened.server.Ref, text))
		}
	}
	return strings.Join(parts, "\n\n")
}
