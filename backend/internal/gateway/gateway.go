package gateway

import (
	"log/slog"
	"net/http"

	"loadout/internal/tasks"
	"loadout/internal/upstream"
)

// Gateway is the http.Handler for /mcp/{taskId}/{ref}. It is safe for concurrent use.
//
// All that it holds belongs to one replica and can be lost: the routes that were used lately, and the open requests.
type Gateway struct {
	tasks      *tasks.Service
	transports *upstream.Transports
	log        *slog.Logger
	routes     *routeCache
	open       openRequests
}

// New returns a Gateway. It works in the background only while requests are open.
func New(service *tasks.Service, transports *upstream.Transports, log *slog.Logger) *Gateway {
	return &Gateway{
		tasks:      service,
		transports: transports,
		log:        log,
		routes:     newRouteCache(routeBudget),
		open:       openRequests{service: service, log: log, byTask: map[string]*taskRequests{}},
	}
}

// Close ends the streams that would otherwise stay open for ever, and refuses new ones, so that their clients
// reconnect to another replica. Ordinary requests are left to finish.
func (g *Gateway) Close() { g.open.closeStreams() }

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x, err := g.admit(w, r)
	if err != nil {
		refused := diagnose(r.Context(), g.log, err).response()
		defer refused.Body.Close()
		writeResponse(w, refused)
		return
	}
	defer x.close() // Deferred, because writeResponse panics to abort a reply.
	response := x.route.call(x.ctx, x.caller(), r)
	defer response.Body.Close()
	writeResponse(w, response)
}
