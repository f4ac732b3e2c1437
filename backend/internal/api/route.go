package api

import (
	"cmp"
	"net/http"
	"reflect"

	"loadout/internal/budget"
	"loadout/internal/model"
)

// route is one method on one path. The functions that make one take its types from the handler's signature,
// and a test holds all of it to the OpenAPI document.
type route struct {
	method, path string
	audience     audience
	// status is that of a successful reply.
	status int
	dryRun dryRunRule
	// body and reply are nil for a route that has none.
	body, reply reflect.Type
	// query lists the structs that the query's parameters are read into.
	query []reflect.Type
	// parameters holds their names, once the route is served.
	parameters map[string]bool
	// foreignQuery says that other programs build the query, and may add parameters of their own.
	foreignQuery bool
	// uncheckedQuery says that the handler takes any query, and answers even one that is malformed.
	uncheckedQuery bool
	// configures says that the handler takes the configuration lock.
	configures bool
	// idempotent says that a repeat with the same idempotency key gets the first reply.
	idempotent bool
	// paged says that the handler takes a model.PageQuery.
	paged bool
	// cost is the memory to claim for a handler that cannot tell beforehand what it will read.
	cost int

	handle func(*request) (reply any, err error)
	// location, if set, returns the path at which what the route created can be read.
	location func(r *request, reply any) string
	// storedFaults, if set, finds the faults of a body that only the configuration can show. It changes nothing.
	storedFaults func(r *request, body any) model.Faults
}

// audience is the set of credentials that a route takes.
type audience int

const (
	public audience = 0
	users  audience = 1 << iota
	taskTokens
	// launchers are users whom the launch itself checks against the latest changes, as it stores the task.
	launchers
	// endedExchanges are the bearers of what may be an exchanged token that no longer stands for its user.
	endedExchanges
)

// dryRunRule says what a route makes of the parameter dryRun.
type dryRunRule int

const (
	dryRunRefused dryRunRule = iota
	// dryRunOffered checks the request and stores nothing.
	dryRunOffered
	// dryRunTolerated is for a use case that stores nothing anyway, or that says itself why it has no dry run.
	dryRunTolerated
)

// none stands for the body or the reply of a route that has none.
type none struct{}

func typeOf[T any]() reflect.Type {
	if encoded, ok := any(*new(T)).(encodedReply); ok {
		return encoded.Type()
	}
	if t := reflect.TypeFor[T](); t != reflect.TypeFor[none]() {
		return t
	}
	return nil
}

// plain makes a route that reads only its path. Like the others it is for users, and answers 200, or 204 to none.
func plain[Reply any](method, path string, handle func(*request) (Reply, error)) route {
	rt := route{method: method, path: path, audience: users, status: http.StatusOK, reply: typeOf[Reply]()}
	if rt.reply == nil {
		rt.status = http.StatusNoContent
	}
	rt.handle = func(r *request) (any, error) { return handle(r) }
	return rt
}

// withBody makes a route that reads a JSON body.
func withBody[Body, Reply any](method, path string, handle func(*request, *Body) (Reply, error)) route {
	rt := plain(method, path, func(r *request) (Reply, error) {
		body, _ := r.body.(*Body) // It is nil if Body is none.
		return handle(r, body)
	})
	rt.body = typeOf[Body]()
	return rt
}

// withQuery makes a route that reads query parameters.
func withQuery[Query, Reply any](method, path string, handle func(*request, Query) (Reply, error)) route {
	rt := plain(method, path, func(r *request) (reply Reply, err error) {
		var query Query
		if err := r.bindQuery(&query); err != nil {
			return reply, err
		}
		return handle(r, query)
	})
	rt.query = []reflect.Type{typeOf[Query]()}
	return rt
}

// withQueryAndBody makes a route that reads both.
func withQueryAndBody[Query, Body, Reply any](
	method, path string, handle func(*request, Query, *Body) (Reply, error),
) route {
	rt := withBody(method, path, func(r *request, body *Body) (reply Reply, err error) {
		var query Query
		if err := r.bindQuery(&query); err != nil {
			return reply, err
		}
		return handle(r, query, body)
	})
	rt.query = []reflect.Type{typeOf[Query]()}
	return rt
}

// get makes a route that reads one thing.
func get[Reply any](path string, handle func(*request) (Reply, error)) route {
	return plain(http.MethodGet, path, handle)
}

// list makes a route that reads a page of things.
func list[Item any](path string, handle func(*request, model.PageQuery) (model.Page[Item], error)) route {
	rt := withQuery(http.MethodGet, path, func(r *request, page model.PageQuery) (model.Page[Item], error) {
		if err := page.Validate().Err(); err != nil {
			return model.Page[Item]{}, err
		}
		page.Limit = cmp.Or(r.pageSize, page.Limit)
		if page.Limit > model.DefaultPageSize {
			const bytesPerItem = 4 << 10
			if err := budget.Claim(r.ctx, page.Limit*bytesPerItem); err != nil {
				return model.Page[Item]{}, err
			}
		}
		return handle(r, page)
	})
	rt.paged = true
	return rt
}

// filteredList is list with filters of its own.
func filteredList[Filter, Item any](
	path string, handle func(*request, Filter, model.PageQuery) (model.Page[Item], error),
) route {
	rt := list(path, func(r *request, page model.PageQuery) (model.Page[Item], error) {
		var filter Filter
		if err := r.bindQuery(&filter); err != nil {
			return model.Page[Item]{}, err
		}
		return handle(r, filter, page)
	})
	rt.query = append(rt.query, typeOf[Filter]())
	return rt
}

// creating makes a route answer 201, with the path that locate finds for the reply.
func creating[Reply any](rt route, locate func(*request, Reply) string) route {
	rt.location = func(r *request, reply any) string { return locate(r, reply.(Reply)) }
	return rt.withStatus(http.StatusCreated)
}

func (rt route) openTo(who audience) route {
	rt.audience = who
	return rt
}

func (rt route) withStatus(status int) route {
	rt.status = status
	return rt
}

func (rt route) withCost(bytes int) route {
	rt.cost = bytes
	return rt
}

func (rt route) withForeignQuery() route {
	rt.foreignQuery = true
	return rt
}

func (rt route) withUncheckedQuery() route {
	rt.uncheckedQuery = true
	return rt
}

func (rt route) withIdempotency() route {
	rt.idempotent = true
	return rt
}

func (rt route) withDryRun(rule dryRunRule) route {
	rt.dryRun = rule
	return rt
}

func (rt route) withStoredFaults(find func(r *request, body any) model.Faults) route {
	rt.storedFaults = find
	return rt
}
