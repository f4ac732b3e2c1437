package tasks

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// PreviewRevocation lists the tasks that RevokeAll would revoke. It holds nothing up.
func (s *Service) PreviewRevocation(
	ctx context.Context, caller *access.Caller, choice model.Revocation, query model.RevocationQuery,
) (*model.RevokedTasks, error) {
	if err := revokes(choice)(caller); err != nil {
		return nil, err
	}
	if err := s.checkRevocation(ctx, caller, &choice); err != nil {
		return nil, err
	}
	if query.Cursor != "" && !store.IsID(query.Cursor) {
		return nil, model.Invalid("cursor", "is not from a dry run")
	}
	tally, err := caller.Data.TallyChosenTasks(ctx, chosenBy(caller, choice), query.Page())
	if err != nil {
		return nil, err
	}
	return describeRevoked(ctx, caller.Data, tally, choice)
}

// revocationCursor finds the audit events of a revocation, and a place among its tasks.
type revocationCursor struct {
	began             int64
	requestID, taskID string
}

func (c revocationCursor) String() string {
	return fmt.Sprintf("%d.%s.%s", c.began, c.requestID, c.taskID)
}

func parseRevocationCursor(text string) (c revocationCursor, err error) {
	_, err = fmt.Sscan(strings.ReplaceAll(text, ".", " "), &c.began, &c.requestID, &c.taskID)
	if err != nil || !store.IsID(c.taskID) {
		return c, model.Invalid("cursor", "is not from a revocation. To revoke, leave it out")
	}
	return c, nil
}

// Revoked lists the tasks that the caller's request, which began at a time, has revoked.
// With a cursor, it goes on with those of an earlier request.
func (s *Service) Revoked(
	ctx context.Context, caller *access.Caller, choice model.Revocation, query model.RevocationQuery, began time.Time,
) (_ *model.RevokedTasks, err error) {
	if err := revokes(choice)(caller); err != nil {
		return nil, err
	}
	at, page := revocationCursor{began: began.Unix(), requestID: caller.Request.ID}, query.Page()
	if query.Cursor != "" {
		if at, err = parseRevocationCursor(query.Cursor); err != nil {
			return nil, err
		}
	}
	page.Cursor = at.taskID
	in := caller.PlacesWith(model.RevokeAnyTask)
	tally, err := caller.Data.TallyRevokedTasks(ctx, in, at.requestID, time.Unix(at.began, 0), page)
	if err != nil {
		return nil, err
	}
	if at.taskID = tally.NextCursor; at.taskID != "" {
		tally.NextCursor = at.String()
	}
	return describeRevoked(ctx, caller.Data, tally, choice)
}

func describeRevoked(
	ctx context.Context, data store.Reader, tally store.TaskTally, choice model.Revocation,
) (*model.RevokedTasks, error) {
	revoked, held := &model.RevokedTasks{NextCursor: tally.NextCursor}, map[string][]string{}
	for digest, tasks := range tally.BySnapshot {
		snapshot, err := data.Snapshot(ctx, digest)
		if err != nil {
			return nil, err
		}
		revoked.Total += tasks
		if held[digest] = heldSecrets(snapshot, &choice); len(held[digest]) > 0 {
			revoked.Holders += tasks
			revoked.HeldSecrets = append(revoked.HeldSecrets, held[digest]...)
		}
	}
	revoked.HeldSecrets = model.SortedSet(revoked.HeldSecrets)
	for _, task := range tally.Items {
		revoked.Items = append(revoked.Items, model.RevokedTask{Task: *task, HeldSecrets: held[task.SnapshotDigest]})
	}
	return revoked, nil
}

// heldSecrets names the secrets in question whose values the task could read.
func heldSecrets(snapshot *model.Snapshot, choice *model.Revocation) []string {
	if choice.Server != "" {
		chosen := slices.DeleteFunc(slices.Clone(snapshot.Servers), func(server model.ResolvedServer) bool {
			return !strings.EqualFold(server.Ref, choice.Server) && !strings.EqualFold(server.Name, choice.Server)
		})
		snapshot = &model.Snapshot{Servers: chosen}
	}
	var names []string
	for pin, held := range snapshot.Pins() {
		if held && (choice.Secret == "" || strings.EqualFold(pin.Name, choice.Secret)) {
			names = append(names, pin.Name)
		}
	}
	return model.SortedSet(names)
}
