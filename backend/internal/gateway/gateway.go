package gateway

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"

	"loadout/internal/budget"
	"loadout/internal/connections"
	"loadout/internal/tasks"
	"loadout/internal/upstream"
	"loadout/internal/worker"
)

// Gateway is the http.Handler for /mcp/{taskId}/{ref}. It is safe for concurrent use.
//
// All that it holds belongs to one replica and can be lost: the routes that were used lately, the open requests,
// and the known sessions and schemas.
type Gateway struct {
	tasks       *tasks.Service
	connections *connections.Service
	transports  *upstream.Transports
	workers     *worker.Pool
	log         *slog.Logger
	routes      *routeCache
	schemas     *knownSchemas
	open        openRequests
	sessions    *knownSessions
	stop        context.CancelFunc
}

// New returns a Gateway. It works in the background only while requests or sessions are open.
func New(
	service *tasks.Service, signIns *connections.Service, transports *upstream.Transports, workers *worker.Pool,
	pool *budget.Pool, log *slog.Logger,
) *Gateway {
	ctx, stop := context.WithCancel(context.Background())
	return &Gateway{
		tasks:       service,
		connections: signIns,
		transports:  transports,
		workers:     workers,
		log:         log,
		routes:      newRouteCache(routeBudget),
		schemas:     newKnownSchemas(),
		open: openRequests{
			service: service, log: log, memory: newMemory(pool), byTask: map[string]*taskRequests{},
		},
		sessions: newKnownSessions(ctx, service, log),
		stop:     stop,
	}
}

// Close ends the streams that would otherwise stay open for ever, and refuses new ones, so that their clients
// reconnect to another replica. Ordinary requests are left to finish.
func (g *Gateway) Close() {
	g.open.closeStreams()
	g.stop()
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x, err := g.admit(w, r)
	if err != nil {
		refused := diagnose(r.Context(), g.log, err).response()
		defer refused.Body.Close()
		writeResponse(w, r.Method, refused, new(atomic.Uint32))
		return
	}
	defer x.close() // Deferred, because writeResponse panics to abort a reply.
	response := x.route.call(caller{live: x.live, ctx: x.ctx, cancel: x.cancel, spare: x.isSpare, coordinator: x}, r)
	defer response.Body.Close()
	writeResponse(w, r.Method, response, &x.waits)
}
