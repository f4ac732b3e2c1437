package gateway

import (
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/tasks"
	"loadout/internal/wire"
)

const changesPerSecond = 10

// route is the way to one server of a snapshot. The tasks of that snapshot share it.
type route struct {
	ref        string
	id         tasks.ServerID
	connection model.Connection
	url        *url.URL
	// tools maps each allowed tool to its pin, or to "". Nil allows every tool.
	tools    map[string]string
	redactor func() *strings.Replacer
	weight   int

	// digests maps each pinned tool to its digest when it was last listed, and changes paces the differences.
	digests sync.Map
	changes *rate.Limiter
}

// newRoute reads host references once, since a process's environment does not change while it runs.
func (g *Gateway) newRoute(live *tasks.Live, server *model.ResolvedServer) (*route, error) {
	conn, err := credential.ConnectServer(server, live.Values(server, os.Getenv))
	if err != nil {
		return nil, model.Errorf(model.KindConflict, "not_ready", "Loadout cannot connect to %s: %v.", server.Ref, err)
	}
	address, err := url.Parse(conn.URL)
	if err != nil {
		return nil, errors.New("the snapshot holds an invalid URL") // The cause would quote it.
	}
	r := &route{ref: server.Ref, id: live.ServerID(server), connection: conn, url: address}
	r.weight = routeWeight(&conn, server.Tools)
	r.redactor = sync.OnceValue(func() *strings.Replacer { return wire.Redactor(conn) })
	if len(server.Tools) > 0 {
		r.changes = rate.NewLimiter(changesPerSecond, 2*len(server.Tools)+changesPerSecond)
		r.tools = make(map[string]string, len(server.Tools))
	}
	for _, rule := range server.Tools {
		r.tools[rule.Name] = rule.Digest
	}
	return r, nil
}
