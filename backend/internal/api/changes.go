package api

import (
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// changeRequest is a request whose handler runs its operations on a change of its own.
type changeRequest struct {
	*request
	change access.Change
}

// change makes a route that changes configuration or grants, and says what else that does.
// The change commits once the handler has succeeded, and before the reply is written.
func change[Body, Reply any](method, path string, handle func(changeRequest, *Body) (Reply, error)) route {
	rt := withBody(method, path, func(r *request, body *Body) (reply Reply, err error) {
		var edit *resolve.Edit
		err = r.gate.Change(r.ctx, r.caller, func(change access.Change) (err error) {
			if reply, err = handle(changeRequest{r, change.IfMatch(r.GetHeader("If-Match"))}, body); err != nil {
				return err
			}
			if err := r.checkBasis(change); err != nil {
				return err
			}
			edit, err = change.Edit()
			return err
		})
		if err == nil && edit != nil {
			err = r.findEffects(edit)
		}
		return withEffects(reply, r.effects), err
	})
	return rt.configuring()
}

// configuring marks a route whose handler opens a change of configuration, and offers a dry run.
func (rt route) configuring() route {
	rt.configures = true
	return rt.withDryRun(dryRunOffered).withIdempotency()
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

// reading declares a query that a change's handler binds for itself.
func reading[Query any](rt route) route {
	rt.query = append(rt.query, typeOf[Query]())
	return rt
}

func (r *request) checkBasis(change access.Change) error {
	if r.options.DryRun {
		r.Header(model.BasisHeader, strconv.FormatInt(change.Basis(), 10))
	}
	sent := r.GetHeader(model.BasisHeader)
	if sent == "" {
		return nil
	}
	revision, err := strconv.ParseInt(sent, 10, 64)
	if err != nil {
		return malformed("The header %s must be as a dry run returned it.", model.BasisHeader)
	}
	return change.RequireBasis(revision)
}

func (r *request) findEffects(edit *resolve.Edit) (err error) {
	r.effects, err = r.api.Catalog.Effects(r.ctx, r.caller, edit)
	if err != nil && r.options.DryRun {
		return err
	} else if err != nil {
		// The change is made, so it must not be reported as failed. Its effects say that they are incomplete.
		r.api.Log.WarnContext(r.ctx, "a change's effects are unknown", "requestId", r.options.ID, "error", err)
	}
	if r.effects != nil {
		for _, sentence := range r.effects.Summary {
			// A proxy takes only a few kilobytes of headers.
			r.Writer.Header().Add(model.NoticeHeader, fmt.Sprintf("%.320s", sentence))
		}
	}
	return nil
}

// withEffects returns a copy of a reply that has the effects, if it has room for them.
func withEffects[Reply any](reply Reply, effects *model.Effects) Reply {
	type reporting interface{ SetEffects(*model.Effects) }
	if _, ok := any(reply).(reporting); !ok || effects == nil {
		return reply
	}
	copied := reflect.New(reflect.TypeFor[Reply]().Elem()) // The reply may be shared with a cache.
	copied.Elem().Set(reflect.ValueOf(reply).Elem())
	copied.Interface().(reporting).SetEffects(effects)
	return copied.Interface().(Reply)
}

// prefersReport reports whether a DELETE asks for a body in place of its 204 (RFC 7240).
func (r *request) prefersReport() bool {
	preferences := strings.Join(r.Request.Header.Values("Prefer"), ",")
	return r.Request.Method == http.MethodDelete && strings.Contains(preferences, "return=representation")
}
