package gateway

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/tasks"
)

// route is the way to one server of a snapshot. The tasks of that snapshot share it, so it holds nothing of any
// one task, and its parts must be safe for concurrent use.
type route struct {
	ref            string
	url            *url.URL
	transport      model.Transport
	hosted         bool
	startupTimeout time.Duration
	// toolTimeout is zero if the client alone decides how long a tool may take.
	toolTimeout time.Duration
	// personal names the secrets whose values are the user's own.
	personal []string
	// nodes has the nodes of the flow whose tokens open it.
	nodes map[string]bool

	credentials credentials
	// upstream gets requests with the credentials added, and must take them nowhere but to the server.
	// Its replies are not compressed.
	upstream http.RoundTripper
	policy   policy

	// calls keeps the call log, and status how tasks fare. In both, the server is known by id.
	calls    callLog
	status   statusLog
	id       tasks.ServerID
	sessions *knownSessions
	log      *slog.Logger
	// weight is about how many bytes the route keeps in memory, and tokenWeight how many more for its access token.
	weight      int
	tokenWeight atomic.Int64

	// listedAt is when the gateway last asked the server for its tools, in Unix microseconds.
	listedAt atomic.Int64

	// users counts its open requests, and loan pays for it while there are any. openRequests.mu guards both.
	users int
	loan  *budget.Loan
}

// callLog is the part of tasks.Service that logs tool calls.
type callLog interface {
	RecordCall(server tasks.ServerID, call model.Call)
	DeferCall(live *tasks.Live, key tasks.CallKey, server tasks.ServerID, call model.Call)
	AwaitCall(
		live *tasks.Live, key tasks.CallKey, server tasks.ServerID, call model.Call, limit time.Duration, expire func(),
	)
	SettleCall(live *tasks.Live, key tasks.CallKey, outcome model.Outcome, reason string)
}

// newRoute chooses the parts of the route to one of a task's servers.
// It reads host references once, since a process's environment does not change while it runs.
func (g *Gateway) newRoute(key routeKey, opened *tasks.OpenSnapshot, server *model.ResolvedServer) (*route, error) {
	conn, err := connect(server, opened.Values(server, os.Getenv))
	if err != nil {
		return nil, model.Errorf(model.KindConflict, "not_ready", "Loadout cannot connect to %s: %v.", server.Ref, err)
	}
	address, err := url.Parse(conn.URL)
	if err != nil {
		return nil, errors.New("building a route: the snapshot holds an invalid URL") // The cause would quote it.
	}
	id := opened.ServerID(server)
	fixed := newFixedCredentials(&conn)
	built := &route{
		ref:            server.Ref,
		url:            address,
		transport:      conn.Transport,
		startupTimeout: conn.Timeout,
		toolTimeout:    conn.ToolTimeout,
		personal:       conn.Personal,
		credentials:    fixed,
		policy:         newPolicy(server, id, g.tasks, g.schemas),
		calls:          g.tasks,
		status:         g.tasks,
		id:             id,
		sessions:       g.sessions,
		log:            g.log,
		weight:         routeWeight(&conn, server),
	}
	if server.IsHosted() {
		built.host(g.workers, &conn)
	} else {
		built.upstream = g.transports.To(&conn)
	}
	if conn.OAuth != nil {
		reweigh := func(tokenWeight int) { g.routes.reweigh(key, built, tokenWeight) }
		built.credentials = &oauthCredentials{bearer: g.newBearer(server, &conn), fixed: fixed, reweigh: reweigh}
	}
	return built, nil
}

func (r *route) totalWeight() int { return r.weight + int(r.tokenWeight.Load()) }
