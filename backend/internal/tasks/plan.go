package tasks

import (
	"context"

	"loadout/internal/access"
	"loadout/internal/budget"
	"loadout/internal/model"
	"loadout/internal/store"
)

// Preview says what a launch would give. It stores nothing.
func (s *Service) Preview(
	ctx context.Context, caller *access.Caller, project string, request model.LaunchRequest,
) (model.Preview, error) {
	place := placeOf(project, &request)
	user, err := s.authorize(ctx, caller, place, &request)
	if err != nil {
		return model.Preview{}, err
	}
	preview, err := s.plan(ctx, caller, user, place, &request)
	if err == nil {
		preview.Warnings = s.warnings(ctx, caller, preview.Snapshot)
	}
	return preview, err
}

// authorize validates a request and returns the user whose task it would be.
func (s *Service) authorize(
	ctx context.Context, caller *access.Caller, place model.Place, request *model.LaunchRequest,
) (*model.User, error) {
	email, permission := model.NormalEmail(request.User), model.LaunchForOthers
	if email == "" || email == caller.User.Email {
		permission = model.CreateTasks
	}
	if err := caller.Require(place, permission); err != nil {
		return nil, err
	}
	if err := access.RequireUnsuspended(caller.User); err != nil {
		return nil, err
	}
	if err := request.Validate().Err(); err != nil || permission == model.CreateTasks {
		return caller.User, err
	}
	member, err := s.access.Member(ctx, caller.Data, email)
	switch {
	case model.IsKind(err, model.KindNotFound):
		return nil, model.Invalid("user", "there is no user %s", email)
	case err != nil:
		return nil, err
	case !member.Can(model.CreateTasks, place):
		return nil, model.Errorf(model.KindForbidden, "forbidden",
			"%s may not launch in %s. They need tasks:create there.", email, place)
	}
	return member.User, access.RequireUnsuspended(member.User)
}

// planKey is all that a plan depends on, beside the configuration.
type planKey struct {
	request string
	planUser
	// noHosting is why no server can be hosted, if none can.
	noHosting model.ReasonCode
}

// planUser is whom a plan is for.
type planUser struct {
	// id is empty for all who have no personal values or connections, so that they share their plans.
	id string
	// onBehalf says that someone else launches.
	onBehalf bool
}

func weighPlan(plan model.Preview) int {
	const bytesPerOmission = 512
	return plan.Snapshot.Weight() + bytesPerOmission*len(plan.Unresolved)
}

// plan resolves and freezes a launch. The result is kept until the configuration changes.
func (s *Service) plan(
	ctx context.Context, caller *access.Caller, user *model.User, place model.Place, request *model.LaunchRequest,
) (model.Preview, error) {
	data := caller.Data
	person, err := data.Person(ctx, user.ID)
	if err != nil {
		return model.Preview{}, err
	}
	project, err := data.Project(ctx, place.Project)
	if err != nil {
		return model.Preview{}, err
	}
	wanted := *request
	wanted.Label, wanted.User, wanted.TTLSeconds = "", "", 0
	key := planKey{request: wanted.Digest(place.Project), planUser: planUser{onBehalf: user.ID != caller.User.ID}}
	if obstacle := s.catalog.HostingObstacle(); obstacle != nil {
		key.noHosting = obstacle.Code
	}
	environment := project.Environments[place.Environment]
	if !person.IsEmpty() || environment != nil && environment.HasPersonalValues(user.ID) {
		key.id = user.ID
	}
	freeze := func(ctx context.Context, data store.Reader) (model.Preview, error) {
		plan, err := s.resolve(ctx, data, place, key.planUser, &wanted)
		if err != nil {
			return model.Preview{}, err
		}
		// The document is copied as it grows, and again on its way to the database.
		if err := budget.Claim(ctx, 6*min(model.SizeOf(plan), model.MaxSnapshotBytes)); err != nil {
			return model.Preview{}, err
		}
		return plan, store.Freeze(plan.Snapshot)
	}
	plan, err := s.plans.Get(ctx, data, key, freeze, store.PlanTopics(place, key.id)...)
	if err != nil {
		return model.Preview{}, err
	}
	return plan, budget.Claim(ctx, weighPlan(plan)) // The request keeps it alive, even if the cache does not.
}

func (s *Service) resolve(
	ctx context.Context, data store.Reader, place model.Place, user planUser, request *model.LaunchRequest,
) (model.Preview, error) {
	c, err := s.catalog.Context(ctx, data, place, user.id)
	if err != nil {
		return model.Preview{}, err
	}
	if err := budget.Claim(ctx, c.Project.Cost()); err != nil {
		return model.Preview{}, err
	}
	if user.onBehalf {
		return c.OnBehalf().Plan(request)
	}
	return c.Plan(request)
}
