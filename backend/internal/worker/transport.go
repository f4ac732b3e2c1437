package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/wire"
)

// To returns the transport to a command's processes. Its requests need the headers of HeadersFor and, if they have a
// body, GetBody.
func (p *Pool) To(command *Command) http.RoundTripper { return transport{p, command} }

type transport struct {
	pool    *Pool
	command *Command
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	worker, _, hasSession := strings.Cut(r.Header.Get(wire.SessionHeader), sessionSeparator)
	m, isKnown := t.pool.memberWithID(worker)
	if hasSession && !isKnown && !t.pool.IsBuiltIn() {
		_ = t.pool.Refresh(r.Context()) // Another replica may have met the worker first.
		m, isKnown = t.pool.memberWithID(worker)
	}
	switch {
	case isKnown:
		response, err := m.serve(r, t.command)
		if errors.Is(err, errNotReached) {
			return lostSession(), nil
		}
		return response, explain(r.Context(), err)
	case t.pool.IsBuiltIn() && t.pool.hasPeers.Load():
		return nil, fromReason(*notShared)
	case hasSession:
		return lostSession(), nil
	}
	serve := func(m member) (*http.Response, error) { return m.serve(r, t.command) }
	return onSomeWorker(r.Context(), t.pool, ownerOf(r.Header).TaskID, serve)
}

func (p *Pool) memberWithID(id string) (member, bool) {
	members := p.view.Load().members
	if at := slices.IndexFunc(members, func(m member) bool { return m.known.ID == id }); at >= 0 {
		return members[at], true
	}
	return member{}, false
}

// onSomeWorker does something on the first worker that is there and has room, in an order that depends on a key.
func onSomeWorker[T any](ctx context.Context, p *Pool, key string, do func(member) (T, error)) (result T, err error) {
	if members := p.view.Load().members; !slices.ContainsFunc(members, func(m member) bool { return !m.isSilent }) {
		_ = p.Refresh(ctx) // One may just have started.
	}
	members := ranked(p.view.Load().members, key)
	if len(members) == 0 {
		return result, fromReason(*cmp.Or(p.obstacleToRunning(), &model.Reason{Code: model.NoWorker}))
	}
	for _, m := range members {
		result, err = do(m)
		failure, isFailure := errors.AsType[*Error](err)
		hasNoRoom := isFailure && (failure.Reason == workerFull || *failure == *errStopping)
		if !hasNoRoom && !errors.Is(err, errNotReached) {
			break
		}
	}
	return result, explain(ctx, err)
}

// explain words the loss of a worker.
func explain(ctx context.Context, err error) error {
	_, isFailure := errors.AsType[*Error](err)
	_, isShortage := errors.AsType[budget.ShortageError](err)
	if err == nil || ctx.Err() != nil || isFailure || isShortage {
		return err
	}
	return failf(string(model.NoWorker), "Loadout's worker is not reached, or was lost while it had the request.")
}

// ranked puts first the workers that have the task whose ID is the key, and the rest in an order on which all replicas
// agree. So a task's processes stay together, and a change of workers moves few tasks.
func ranked(members []member, key string) []member {
	if len(members) == 1 && members[0].known.Obstacle == nil {
		return members
	}
	rank := func(m member) string {
		_, hasTask := slices.BinarySearch(m.known.Tasks, key)
		return fmt.Sprint(m.isSilent, !hasTask, model.DigestOf(m.known.ID, key))
	}
	members = slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.known.Obstacle != nil })
	slices.SortFunc(members, func(a, b member) int { return cmp.Compare(rank(a), rank(b)) })
	return members
}
