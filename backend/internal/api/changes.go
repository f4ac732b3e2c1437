package api

import (
	"net/http"

	"loadout/internal/access"
)

// changeRequest is a request whose handler runs one operation, on a change of its own.
type changeRequest struct {
	*request
	change access.Change
}

// change makes a route that changes configuration or grants.
// The change commits once the handler has succeeded, and before the reply is written.
func change[Body, Reply any](method, path string, handle func(changeRequest, *Body) (Reply, error)) route {
	return withBody(method, path, func(r *request, body *Body) (reply Reply, err error) {
		err = r.gate.Change(r.ctx, r.caller, func(change access.Change) (err error) {
			reply, err = handle(changeRequest{r, change.IfMatch(r.GetHeader("If-Match"))}, body)
			return err
		})
		return reply, err
	}).withDryRun(dryRunOffered)
}

// create makes a change that adds a thing. locate returns the path at which it can be read.
func create[Body, Reply any](
	path string, handle func(changeRequest, *Body) (Reply, error), locate func(*request, Reply) string,
) route {
	return creating(change(http.MethodPost, path, handle), locate)
}

// put makes a change that replaces a thing.
func put[Body, Reply any](path string, handle func(changeRequest, *Body) (Reply, error)) route {
	return change(http.MethodPut, path, handle)
}

// remove makes a change that deletes a thing.
func remove(path string, handle func(changeRequest) error) route {
	return change(http.MethodDelete, path, func(r changeRequest, _ *none) (none, error) { return none{}, handle(r) })
}
