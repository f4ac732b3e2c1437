package gateway

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"loadout/internal/model"
	"loadout/internal/tasks"
)

// routeBudget is about how many bytes a replica spends on routes. That is some 3,000 with one token each.
const routeBudget = 32 << 20

// routeTo returns the task's route for a ref. The first task of a snapshot to call the server builds it.
func (g *Gateway) routeTo(ctx context.Context, live *tasks.Live, ref string) (*route, error) {
	key := routeKey{snapshot: live.Task.SnapshotDigest, ref: model.Fold(ref)}
	if known, ok := g.routes.get(key); ok && (live.Node == "" || known.nodes[live.Node]) {
		return known, nil
	}
	opened, err := g.tasks.Open(ctx, live)
	if err != nil {
		return nil, err
	}
	server := opened.Snapshot.Server(ref)
	// Server also matches look-alikes from outside ASCII, each of which would get a route of its own.
	if server == nil || server.Delivery != model.ViaGateway || model.Fold(server.Ref) != key.ref ||
		!opened.Snapshot.Gives(live.Node, server) {
		return nil, model.Errorf(model.KindNotFound, "not_found", "This task has no gateway server %q.", ref)
	}
	key.ref = model.Fold(server.Ref) // The request's own string would keep its whole URL in memory.
	built, err := g.newRoute(key, opened, server)
	if refusal, ok := errors.AsType[*model.Error](err); ok {
		failure := tasks.Failure{Reason: refusal.Code, Message: refusal.Detail, OnlyTask: true}
		g.tasks.RecordFailure(live, opened.ServerID(server), failure)
	}
	if err != nil {
		return nil, err
	}
	built.openToNodes(opened.Snapshot, server)
	return g.routes.add(key, built), nil
}

// openToNodes notes which nodes get the route's server, so that their requests need no snapshot.
func (r *route) openToNodes(snapshot *model.Snapshot, server *model.ResolvedServer) {
	const perNode = 48
	r.nodes = map[string]bool{}
	for node := range snapshot.Nodes {
		if snapshot.Gives(node, server) {
			r.nodes[node] = true
			r.weight += perNode + len(node)
		}
	}
}

type routeKey struct{ snapshot, ref string }

// routeCache keeps the routes that were used last. A snapshot never changes, so an entry is never stale.
// It grants nothing: only a task that has just been admitted can ask for its snapshot's routes.
type routeCache struct {
	mu     sync.Mutex
	routes *simplelru.LRU[routeKey, *route]
	room   int
}

func newRouteCache(budget int) *routeCache {
	c := &routeCache{room: budget}
	onEvict := func(_ routeKey, evicted *route) { c.room += evicted.totalWeight() }
	c.routes, _ = simplelru.NewLRU(math.MaxInt, onEvict) // It fails only if the size is not positive.
	return c
}

func (c *routeCache) get(key routeKey) (*route, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.routes.Get(key)
}

// add returns the route to use, which is an earlier one if two requests built it at once.
func (c *routeCache) add(key routeKey, built *route) *route {
	c.mu.Lock()
	defer c.mu.Unlock()
	if earlier, ok := c.routes.Get(key); ok {
		return earlier
	}
	c.routes.Add(key, built)
	c.take(built.weight)
	return built
}

// reweigh notes what a route, which may have left the cache, holds for its access token.
func (c *routeCache) reweigh(key routeKey, r *route, tokenWeight int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	growth := tokenWeight - int(r.tokenWeight.Swap(int64(tokenWeight)))
	if cached, _ := c.routes.Peek(key); cached == r {
		c.take(growth)
	}
}

func (c *routeCache) take(bytes int) {
	for c.room -= bytes; c.room < 0 && c.routes.Len() > 1; {
		c.routes.RemoveOldest()
	}
}

// routeWeight estimates the bytes that a route takes once its redactor is built and its tools were listed.
func routeWeight(conn *model.Connection, server *model.ResolvedServer) int {
	const (
		base     = 4 << 10
		perTool  = 384
		perValue = 4 << 10
		// forms is about how many times a redactor holds a value, in its escaped spellings.
		forms = 32
	)
	weight := base + forms*len(conn.URL)
	weight += model.SizeOf(conn.Headers) + model.SizeOf(conn.Args) + model.SizeOf(conn.Env) + model.SizeOf(conn.Files)
	for _, value := range slices.Concat(conn.Sensitive, conn.Credentials) {
		weight += perValue + forms*len(value)
	}
	for _, layer := range server.RuleLayers() {
		weight += perTool*(len(layer.Tools)+len(layer.DeniedTools)) + model.SizeOf(layer)
	}
	return weight
}
