package tasks

import (
	"context"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

// RevokeAll revokes every active task of a user, a server or a secret, wherever the caller may. A dry run is the preview.
func (s *Service) RevokeAll(ctx context.Context, caller *access.Caller, choice model.Revocation) (revoked model.Page[model.RevokedTask], err error) {
	place := model.Place{Project: choice.Project, Environment: choice.Environment}
	revokes := func(caller *access.Caller) error {
		reach := caller.Reach(model.RevokeAnyTask)
		if choice.Environment == "" && slices.ContainsFunc(reach.Places, func(held model.Place) bool { return choice.Project == "" || held.Project == choice.Project }) {
			return nil
		}
		return caller.Require(place, model.RevokeAnyTask)
	}
	err = s.access.Change(ctx, caller, revokes, func(change *access.Change) error {
		if err := s.checkRevocation(ctx, place, &choice); err != nil {
			return err
		}
		tasks, err := s.store.ActiveTasks(ctx, change.Caller.Reach(model.RevokeAnyTask), choice)
		if err == nil && !caller.Request.DryRun {
			err = change.Finish(model.Revoked, tasks...)
		}
		if err != nil {
			return err
		}
		for _, task := range tasks {
			snapshot, err := s.store.Snapshot(ctx, task.SnapshotDigest)
			if err != nil {
				return err
			}
			revoked.Items = append(revoked.Items, model.RevokedTask{Task: *task, HeldSecrets: heldSecrets(snapshot, &choice)})
		}
		return nil
	})
	return revoked, err
}

// checkRevocation refuses a misspelled name, which would otherwise revoke nothing and look like success.
func (s *Service) checkRevocation(ctx context.Context, place model.Place, choice *model.Revocation) error {
	if err := choice.Validate().Err(); err != nil {
		return err
	}
	c, err := s.catalog.Context(ctx, place, "")
	if err != nil {
		return err
	}
	if choice.User != "" {
		if _, err = s.access.Member(ctx, model.NormalEmail(choice.User)); model.IsKind(err, model.KindNotFound) {
			return model.Invalid("user", "there is no user %s", choice.User)
		}
		return err
	}
	// Without a project there is no telling whether an unused name exists somewhere.
	if place.Project == "" || names(c, choice) {
		return nil
	}
	if used, err := s.store.WasLaunched(ctx, *choice); used || err != nil {
		return err
	}
	if choice.Server != "" {
		return model.Invalid("server", "the project has no server or ref %q, and no task had one", choice.Server)
	}
	return model.Invalid("secret", "the project has no secret %q, and no task had one", choice.Secret)
}

// names reports whether the project knows the revocation's server or secret.
func names(c *resolve.Context, choice *model.Revocation) bool {
	for _, c.Environment = range c.Project.Environments {
		if c.Environment.Secrets.Get(choice.Secret) != nil || len(c.Candidates(choice.Server)) > 0 {
			return true
		}
	}
	return c.Project.Bindings.Get(choice.Server) != nil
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
