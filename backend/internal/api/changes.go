package api

import (
	"net/http"
)

// change makes a route that changes configuration or grants. Every such route is made here, and no other is.
// handle runs once the body has been read, and before the reply is written.
func change[Body, Reply any](method, path string, handle func(*request, *Body) (Reply, error)) route {
	return withBody(method, path, handle).withDryRun(dryRunOffered)
}

// create makes a change that adds a thing. locate returns the path at which it can be read.
func create[Body, Reply any](
	path string, handle func(*request, *Body) (Reply, error), locate func(*request, Reply) string,
) route {
	return creating(change(http.MethodPost, path, handle), locate)
}

// put makes a change that replaces a thing.
func put[Body, Reply any](path string, handle func(*request, *Body) (Reply, error)) route {
	return change(http.MethodPut, path, handle)
}

// remove makes a change that deletes a thing.
func remove(path string, handle func(*request) error) route {
	return change(http.MethodDelete, path, func(r *request, _ *none) (none, error) { return none{}, handle(r) })
}
