package gateway

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"loadout/internal/access"
	"loadout/internal/tasks"
)

// admit finds the task and the route that a request is for, and opens its exchange, which must be closed.
func (g *Gateway) admit(w http.ResponseWriter, r *http.Request) (*exchange, error) {
	if isForeign(r) {
		return nil, errForeignOrigin
	}
	token, ok := access.BearerToken(r.Header.Get("Authorization"))
	if !ok {
		return nil, errNoToken
	}
	live, err := g.tasks.AwaitAdmission(r.Context(), token)
	if err != nil {
		return nil, err
	}
	taskID, ref, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, tasks.GatewayPath), "/")
	if taskID != live.Task.ID {
		return nil, errOtherTask
	}
	route, err := g.routeTo(r.Context(), live, strings.TrimSuffix(ref, "/"))
	if err != nil {
		return nil, err
	}
	x := &exchange{open: &g.open, writer: w, live: live, route: route}
	if err := x.reserve(r); err != nil {
		return nil, err
	}
	if err := g.open.add(r.Context(), x); err != nil {
		x.loan.Release()
		return nil, err
	}
	return x, nil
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
