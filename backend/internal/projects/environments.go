package projects

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"loadout/internal/access"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

func environmentSubject(place model.Place) access.Subject {
	return access.Subject{Noun: "environment", Name: place.Environment, Place: place}
}

func describeEnvironment(caller *access.Caller, environment model.Environment) *model.Environment {
	environment.Permissions = caller.Permissions(model.Place{Project: environment.Project, Environment: environment.Name})
	return &environment
}

// Environments lists the environments of a project in which the caller holds anything.
func (s *Service) Environments(ctx context.Context, caller *access.Caller, name string, query model.PageQuery) (model.Page[*model.Environment], error) {
	project, err := s.seen(ctx, caller, name)
	if err != nil {
		return model.Page[*model.Environment]{}, err
	}
	visible := resolve.Named[model.Environment]{}
	for _, environment := range project.Environments {
		if caller.Sees(model.Place{Project: name, Environment: environment.Name}) {
			visible.Add(environment.Name, describeEnvironment(caller, environment.Environment))
		}
	}
	return visible.Page(query), nil
}

// Environment returns an environment.
func (s *Service) Environment(ctx context.Context, caller *access.Caller, place model.Place) (*model.Environment, error) {
	c, err := s.view(ctx, caller, place, model.ProjectPermissions...)
	if err != nil {
		return nil, err
	}
	return describeEnvironment(caller, c.Environment.Environment), nil
}

// CreateEnvironment adds an environment.
func (s *Service) CreateEnvironment(ctx context.Context, caller *access.Caller, project string, spec model.EnvironmentSpec) (*model.Environment, error) {
	environment := model.Environment{Project: project, EnvironmentSpec: spec}
	err := s.change(ctx, caller, whole(project), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		if err := spec.Validate().Err(); err != nil {
			return err
		}
		if slices.ContainsFunc(slices.Collect(maps.Keys(c.Project.Environments)), func(name string) bool { return strings.EqualFold(name, spec.Name) }) {
			return model.Duplicate("environment", spec.Name)
		}
		return change.Create(environmentSubject(model.Place{Project: project, Environment: spec.Name}), &environment, spec)
	})
	return describeEnvironment(caller, environment), err
}

// UpdateEnvironment replaces an environment's settings and lists of refs.
func (s *Service) UpdateEnvironment(ctx context.Context, caller *access.Caller, place model.Place, spec model.EnvironmentSpec) (*model.Environment, error) {
	environment := model.Environment{Project: place.Project, EnvironmentSpec: spec}
	err := s.change(ctx, caller, place, model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		faults := spec.Validate()
		faults.Fixed("name", spec.Name, place.Environment)
		if err := faults.Err(); err != nil {
			return err
		}
		environment.Stamp = c.Environment.Stamp
		return change.Update(environmentSubject(place), &environment, c.Environment.EnvironmentSpec, spec)
	})
	return describeEnvironment(caller, environment), err
}

// DeleteEnvironment removes an environment that has no active tasks, with its servers and secrets.
func (s *Service) DeleteEnvironment(ctx context.Context, caller *access.Caller, place model.Place) error {
	return s.change(ctx, caller, place, model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		environment := &c.Environment.Environment
		subject := environmentSubject(place)
		subject.Place.Environment += store.DeletedMark
		if err := cmp.Or(change.Removing(subject, &environment.Stamp, environment.EnvironmentSpec), s.requireIdle(ctx, place)); err != nil {
			return err
		}
		return change.DeleteEnvironment(environment)
	})
}
