// Package gateway is the reverse proxy between a task and its remote MCP servers.
//
// It never terminates MCP, so it carries every revision of the protocol. It swaps the task token for the snapshot's
// headers, enforces the snapshot's tools, and logs each call. It remembers nothing that another replica would
// need: sessions and legacy endpoints travel with the client, under a key that the task does not know.
//
// An exchange is one request. It is admitted (gateway.go), read and vetted (request.go) and sent on (forward.go).
// The reply (reply.go, stream.go) is inspected one message at a time (message.go).
package gateway

import (
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"loadout/internal/access"
	"loadout/internal/tasks"
	"loadout/internal/upstream"
)

// Gateway is the http.Handler for /mcp/{taskId}/{ref}.
type Gateway struct {
	tasks      *tasks.Service
	transports *upstream.Transports
	log        *slog.Logger
	open       openRequests
	routes     *routeCache
}

// New returns a Gateway. It works in the background only while requests are open.
func New(service *tasks.Service, transports *upstream.Transports, log *slog.Logger) *Gateway {
	return &Gateway{
		tasks: service, transports: transports, log: log, routes: newRouteCache(routeBudget),
		open: openRequests{service: service, byTask: map[string]*taskRequests{}},
	}
}

// Close ends the streams that would otherwise stay open for ever, and refuses new ones, so that their clients
// reconnect to another replica. Ordinary requests are left to finish.
func (g *Gateway) Close() { g.open.closeStreams() }

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{gateway: g, writer: w, request: r, started: time.Now()}
	defer x.finish() // Deferred, because the proxy panics to abort a reply.
	if err := x.serve(); err != nil {
		x.fail(err)
	}
}

// admit finds the task and the server that the request is for.
func (x *exchange) admit() error {
	if isForeign(x.request) {
		return errForeignOrigin
	}
	token, ok := access.BearerToken(x.request.Header.Get("Authorization"))
	if !ok {
		return errNoToken
	}
	live, err := x.gateway.tasks.Admit(x.request.Context(), token)
	if err != nil {
		return err
	}
	taskID, ref, _ := strings.Cut(strings.TrimPrefix(x.request.URL.Path, tasks.GatewayPath), "/")
	if taskID != live.Task.ID {
		return errOtherTask
	}
	if x.route, err = x.gateway.routeTo(live, strings.TrimSuffix(ref, "/")); err != nil {
		return err
	}
	x.live = live
	return x.gateway.open.add(x, token)
}

// isForeign reports whether a web page of another site sent the request. Agents send no Origin.
func isForeign(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false
	}
	page, err := url.Parse(origin)
	if err != nil || !strings.EqualFold(page.Host, r.Host) {
		return true
	}
	// A site that has pointed its own name at the visitor's machine passes the test above.
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	address, _ := netip.ParseAddr(page.Hostname())
	return ok && local.IP.IsLoopback() && page.Hostname() != "localhost" && !address.IsLoopback()
}
