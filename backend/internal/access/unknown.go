package access

import (
	"context"
	"slices"
	"strings"

	"loadout/internal/model"
	"loadout/internal/store"
)

// Named is what a list's filter names. A list that comes out empty says which of these stand for nothing, since a
// misspelling would otherwise read as "nothing happened".
type Named struct {
	model.Place
	// Users has an email by the name of its parameter.
	Users []model.Pair
	Team  string
}

// Unknown lists the names that stand for nothing. What is hidden from the caller is answered as if it did not exist.
func (s *Service) Unknown(ctx context.Context, caller *Caller, named Named) (unknown model.Faults, err error) {
	if err := unknownPlace(ctx, caller, named.Place, &unknown); err != nil {
		return nil, err
	}
	for _, user := range named.Users {
		if err := unknownUser(ctx, caller, user, &unknown); err != nil {
			return nil, err
		}
	}
	// Only the list of grants names a team, and whoever reads that may name any team in a grant.
	if named.Team != "" {
		if _, err = caller.Data.Team(ctx, named.Team); model.IsKind(err, model.KindNotFound) {
			unknown.Addf("team", "there is no team %q", named.Team)
		} else if err != nil {
			return nil, err
		}
	}
	return unknown, nil
}

func unknownPlace(ctx context.Context, caller *Caller, place model.Place, unknown *model.Faults) error {
	if place.Project == "" || strings.HasSuffix(place.Project, store.DeletedMark) {
		return nil
	}
	project, err := caller.Data.Project(ctx, place.Project)
	if err != nil && !model.IsKind(err, model.KindNotFound) {
		return err
	}
	knows := func(place model.Place) bool {
		return caller.Sees(place) || caller.CanAny(model.Installation, model.ViewAudit, model.ManageUsers)
	}
	switch {
	case err != nil || !knows(place.WholeProject()):
		unknown.Addf("project", "there is no project %q that you can see", place.Project)
	case place.Environment == "" || strings.HasSuffix(place.Environment, store.DeletedMark):
	case project.Environments[place.Environment] == nil || !knows(place):
		unknown.Addf("environment", "%s has no environment %q that you can see", place.Project, place.Environment)
	}
	return nil
}

// knowUsers are the permissions whose holders learn anyway who has an account: from the log, or by being refused a
// grant or a revocation.
var knowUsers = []model.Permission{model.ManageUsers, model.ViewAudit, model.AdministerProject, model.RevokeAnyTask}

func unknownUser(ctx context.Context, caller *Caller, user model.Pair, unknown *model.Faults) error {
	email := model.NormalEmail(user.Value)
	if slices.Contains([]string{"", caller.User.Email}, email) {
		return nil
	}
	if caller.PlacesWith(knowUsers...).IsEmpty() {
		filter := model.TaskFilter{Involving: email}
		tasks, err := caller.Data.Tasks(ctx, caller.TaskVisibility(), filter, model.PageQuery{Limit: 1})
		if len(tasks.Items) == 0 {
			unknown.Addf(user.Name, "there is no user %q with a task that you can see", email)
		}
		return err
	}
	account, err := caller.Data.AccountByEmail(ctx, email)
	if account == nil {
		unknown.Addf(user.Name, "there is no user %q", email)
	}
	return err
}
