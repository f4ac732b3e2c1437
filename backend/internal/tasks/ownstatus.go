package tasks

import (
	"cmp"
	"context"

	"loadout/internal/model"
)

// OwnServerStatus returns the status of the servers that a token opens. It counts what this replica has yet to write,
// since an agent often ends at once after a failure.
func (s *Service) OwnServerStatus(
	ctx context.Context, token, id string,
) (page model.Page[model.ServerStatus], err error) {
	live, err := s.admitNow(ctx, token, id)
	if err != nil {
		return page, err
	}
	opened, err := s.Open(ctx, live)
	if err != nil {
		return page, err
	}
	var refs []string
	for i := range opened.Snapshot.Servers {
		if server := &opened.Snapshot.Servers[i]; opened.Snapshot.Gives(live.Node, server) {
			refs = append(refs, server.Ref)
		}
	}
	unwritten := s.contacts.unwritten(live.Task.ID, refs) // First, so that what is written meanwhile is not missed.
	written, err := s.store.ServerStatuses(ctx, live.Task.ID)
	for _, ref := range refs {
		unused := model.ServerStatus{Ref: ref, State: model.ServerUnused}
		page.Items = append(page.Items, cmp.Or(unwritten[ref], written[ref], unused))
	}
	return page, err
}
