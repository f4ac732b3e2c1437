package client

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"loadout/internal/model"
)

// Write is a change that has not been sent, so that it can be tried first. Its reply is a T.
type Write[T any] struct {
	client       *Client
	method, path string
	body         any
}

// Nothing is the reply to a delete.
type Nothing struct{}

// NewWrite returns a write to any path below the API's base path.
func NewWrite[T any](c *Client, method, path string, body any) Write[T] {
	return Write[T]{c, method, path, body}
}

// IfUnchanged returns a write that is refused as "stale" unless the thing still has the stamp.
// A zero stamp means that it must not exist yet.
func (w Write[T]) IfUnchanged(stamp model.Stamp) Write[T] {
	w.client = w.client.with("If-Match", fmt.Sprintf(`"%d"`, stamp.Revision))
	return w
}

// WithQuery returns a write with a further parameter, such as "trust=true".
func (w Write[T]) WithQuery(parameter string) Write[T] {
	if strings.Contains(w.path, "?") {
		w.path += "&" + parameter
	} else {
		w.path += "?" + parameter
	}
	return w
}

// Rehearse makes the dry run. It returns the effects, and a write that is refused as "basis_changed" if they differ.
func (w Write[T]) Rehearse(ctx context.Context) (_ *model.Effects, held Write[T], err error) {
	quiet := w.client.with("Prefer", "return=representation")
	quiet.Notify = nil
	var report struct{ Effects model.Effects }
	header, err := quiet.do(ctx, w.method, w.WithQuery("dryRun=true").path, w.body, &report)
	if err != nil {
		return nil, w, err
	}
	w.client = w.client.with(model.BasisHeader, header.Get(model.BasisHeader))
	return &report.Effects, w, nil
}

// Told returns a write that does not repeat some notices.
func (w Write[T]) Told(notices []string) Write[T] {
	if quiet, notify := *w.client, w.client.Notify; notify != nil {
		quiet.Notify = func(notice string) {
			if !slices.Contains(notices, notice) {
				notify(notice)
			}
		}
		w.client = &quiet
	}
	return w
}

// Send makes the change.
func (w Write[T]) Send(ctx context.Context) (*T, error) {
	return call[T](ctx, w.client, w.method, w.path, w.body)
}
