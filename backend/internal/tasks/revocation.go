package tasks

import (
	"context"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// revokes is the rule that the caller may revoke somewhere within what a revocation names.
func revokes(choice model.Revocation) access.Rule {
	return func(caller *access.Caller) error {
		isNamed := func(held model.Place) bool { return choice.Project == "" || held.Project == choice.Project }
		if choice.Environment == "" && slices.ContainsFunc(caller.PlacesWith(model.RevokeAnyTask).Places, isNamed) {
			return nil
		}
		return caller.Require(choice.Place(), model.RevokeAnyTask)
	}
}

// RevokeAll revokes every active task of a user, a server or a secret, wherever the caller may.
func (s *Service) RevokeAll(
	ctx context.Context, change access.Change, choice model.Revocation,
) (model.Page[model.RevokedTask], error) {
	rule := revokes(choice)
	return access.Do(ctx, change, rule, func(op *access.Operation) (none model.Page[model.RevokedTask], _ error) {
		tasks, err := s.chosenTasks(ctx, op.Caller, choice)
		if err != nil {
			return none, err
		}
		// A task that ended by itself in the meantime is left out.
		if tasks, err = op.FinishTasks(model.Revoked, tasks...); err != nil {
			return none, err
		}
		return describeRevoked(ctx, op.Reader, tasks, choice)
	})
}

// PreviewRevocation lists the tasks that RevokeAll would revoke. It holds nothing up.
func (s *Service) PreviewRevocation(
	ctx context.Context, caller *access.Caller, choice model.Revocation,
) (none model.Page[model.RevokedTask], _ error) {
	if err := revokes(choice)(caller); err != nil {
		return none, err
	}
	tasks, err := s.chosenTasks(ctx, caller, choice)
	if err != nil {
		return none, err
	}
	return describeRevoked(ctx, caller.Data, tasks, choice)
}

func (s *Service) chosenTasks(
	ctx context.Context, caller *access.Caller, choice model.Revocation,
) ([]*model.Task, error) {
	if err := s.checkRevocation(ctx, caller, &choice); err != nil {
		return nil, err
	}
	return caller.Data.ActiveTasks(ctx, caller.PlacesWith(model.RevokeAnyTask), choice)
}

func describeRevoked(
	ctx context.Context, data store.Reader, tasks []*model.Task, choice model.Revocation,
) (revoked model.Page[model.RevokedTask], err error) {
	held := map[string][]string{}
	for _, task := range tasks {
		if _, known := held[task.SnapshotDigest]; !known {
			snapshot, err := data.Snapshot(ctx, task.SnapshotDigest)
			if err != nil {
				return revoked, err
			}
			held[task.SnapshotDigest] = heldSecrets(snapshot, &choice)
		}
		revoked.Items = append(revoked.Items, model.RevokedTask{Task: *task, HeldSecrets: held[task.SnapshotDigest]})
	}
	return revoked, nil
}

// checkRevocation refuses a misspelled name, which would otherwise revoke nothing and look like success.
func (s *Service) checkRevocation(ctx context.Context, caller *access.Caller, choice *model.Revocation) error {
	data := caller.Data
	if err := choice.Validate().Err(); err != nil {
		return err
	}
	c, err := s.catalog.Context(ctx, data, choice.Place(), "")
	if err != nil {
		return err
	}
	if choice.User != "" {
		if _, err = s.access.Member(ctx, data, model.NormalEmail(choice.User)); model.IsKind(err, model.KindNotFound) {
			return model.Invalid("user", "there is no user %s", choice.User)
		}
		return err
	}
	known, lacking := false, "the project has no"
	if choice.Project != "" {
		known = isKnown(c, choice)
	} else {
		lacking = "none of your projects has a"
		known, err = data.IsConfigured(ctx, caller.PlacesWith(model.RevokeAnyTask), *choice)
	}
	if known || err != nil {
		return err
	}
	if used, err := data.WasLaunched(ctx, *choice); used || err != nil {
		return err
	}
	if choice.Server != "" {
		return model.Invalid("server", "%s server or ref %q, and no task had one", lacking, choice.Server)
	}
	return model.Invalid("secret", "%s secret %q, and no task had one", lacking, choice.Secret)
}

// isKnown reports whether the project knows the revocation's server or secret.
func isKnown(c *resolve.Context, choice *model.Revocation) bool {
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
