package tasks

import (
	"cmp"
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Preview says what a launch would give. It stores nothing.
func (s *Service) Preview(ctx context.Context, caller *access.Caller, project string, request model.LaunchRequest) (model.Preview, error) {
	place := placeOf(project, &request)
	user, err := s.authorize(ctx, caller, place, &request)
	if err != nil {
		return model.Preview{}, err
	}
	return s.plan(ctx, user, place, &request)
}

// authorize validates a request and returns the user whose task it would be.
func (s *Service) authorize(ctx context.Context, caller *access.Caller, place model.Place, request *model.LaunchRequest) (*model.User, error) {
	email := model.NormalEmail(request.User)
	if email == "" || email == caller.User.Email {
		return caller.User, cmp.Or(caller.Require(place, model.CreateTasks), request.Validate().Err())
	}
	if err := cmp.Or(caller.Require(place, model.LaunchForOthers), request.Validate().Err()); err != nil {
		return nil, err
	}
	member, err := s.access.Member(ctx, email)
	switch {
	case model.IsKind(err, model.KindNotFound):
		return nil, model.Invalid("user", "there is no user %s", email)
	case err != nil:
		return nil, err
	case !member.Can(model.CreateTasks, place):
		return nil, model.Errorf(model.KindForbidden, "forbidden", "%s may not launch in %s. They need tasks:create there.", email, place)
	}
	return member.User, nil
}

// planKey is all that a plan depends on, beside the configuration.
type planKey struct {
	request string
	// userID is empty for all who have no personal values, so that they share their plans.
	userID string
}

func weighPlan(plan model.Preview) int {
	const bytesPerOmission = 512
	return plan.Snapshot.Weight() + bytesPerOmission*len(plan.Unresolved)
}

// plan resolves and freezes a launch. The result is kept until the configuration changes.
func (s *Service) plan(ctx context.Context, user *model.User, place model.Place, request *model.LaunchRequest) (model.Preview, error) {
	c, err := s.catalog.Context(ctx, place, user.ID)
	if err != nil {
		return model.Preview{}, err
	}
	wanted := *request
	wanted.Label, wanted.User, wanted.TTLSeconds = "", "", 0
	key := planKey{request: wanted.Digest(place.Project)}
	if c.HasPersonalValues() {
		key.userID = user.ID
	}
	work := func(ctx context.Context) (model.Preview, error) { return s.freeze(ctx, place, key.userID, &wanted) }
	plan, err := s.plans.Get(ctx, key, work, store.ConfigTopics(place.Project)...)
	if err == nil && lapses(plan) {
		return work(ctx)
	}
	return plan, err
}

func (s *Service) freeze(ctx context.Context, place model.Place, userID string, request *model.LaunchRequest) (model.Preview, error) {
	c, err := s.catalog.Context(ctx, place, userID)
	if err != nil {
		return model.Preview{}, err
	}
	plan, err := c.Plan(request)
	if err != nil {
		return model.Preview{}, err
	}
	return plan, store.Freeze(plan.Snapshot)
}

// lapses reports whether a plan rests on a failed test, which stops counting with time alone.
func lapses(plan model.Preview) bool {
	return slices.ContainsFunc(slices.Concat(plan.Unresolved, plan.Snapshot.Withheld), func(omission model.Omission) bool {
		return slices.ContainsFunc(omission.Reasons, func(reason model.Reason) bool { return reason.Code == model.TestFailed })
	})
}
