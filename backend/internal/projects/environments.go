package projects

import (
	"context"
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
	place := model.Place{Project: environment.Project, Environment: environment.Name}
	environment.Permissions = caller.Permissions(place)
	return &environment
}

// Environments lists the environments of a project in which the caller holds anything.
func (s *Service) Environments(
	ctx context.Context, caller *access.Caller, name string, query model.PageQuery,
) (model.Page[*model.Environment], error) {
	project, err := visibleProject(ctx, caller, name)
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
func (s *Service) Environment(
	ctx context.Context, caller *access.Caller, place model.Place,
) (*model.Environment, error) {
	c, err := s.view(ctx, caller, place, model.ProjectPermissions...)
	if err != nil {
		return nil, err
	}
	return describeEnvironment(caller, c.Environment.Environment), nil
}

// CreateEnvironment adds an environment.
func (s *Service) CreateEnvironment(
	ctx context.Context, change access.Change, projectName string, spec model.EnvironmentSpec,
) (*model.Environment, error) {
	return access.Do(ctx, change, administers(projectName), func(op *access.Operation) (*model.Environment, error) {
		project, err := op.Project(ctx, projectName)
		if err != nil {
			return nil, err
		}
		if err := spec.Validate().Err(); err != nil {
			return nil, err
		}
		spec.Normalize()
		for taken := range project.Environments {
			if strings.EqualFold(taken, spec.Name) {
				return nil, model.Duplicate("environment", spec.Name)
			}
		}
		environment := model.Environment{Project: projectName, EnvironmentSpec: spec}
		op.RecordCreate(environmentSubject(model.Place{Project: projectName, Environment: spec.Name}), spec)
		err = op.SaveEnvironment(&environment)
		return describeEnvironment(op.Caller, environment), err
	})
}

// UpdateEnvironment replaces an environment's settings and lists of refs.
func (s *Service) UpdateEnvironment(
	ctx context.Context, change access.Change, place model.Place, spec model.EnvironmentSpec,
) (*model.Environment, error) {
	rule := access.Needs(place, model.AdministerProject)
	return access.Do(ctx, change, rule, func(op *access.Operation) (*model.Environment, error) {
		environment, err := s.Environment(ctx, op.Caller, place)
		if err != nil {
			return nil, err
		}
		faults := spec.Validate()
		faults.Fixed("name", spec.Name, place.Environment)
		if err := faults.Err(); err != nil {
			return nil, err
		}
		spec.Normalize()
		changed, err := op.RecordUpdate(environmentSubject(place), environment.Stamp, environment.EnvironmentSpec, spec)
		if !changed {
			return environment, err
		}
		environment.EnvironmentSpec = spec
		return environment, op.SaveEnvironment(environment)
	})
}

// DeleteEnvironment removes an environment that has no active tasks, with its servers and secrets.
func (s *Service) DeleteEnvironment(ctx context.Context, change access.Change, place model.Place) error {
	return change.Do(ctx, access.Needs(place, model.AdministerProject), func(op *access.Operation) error {
		environment, err := s.Environment(ctx, op.Caller, place)
		if err != nil {
			return err
		}
		subject := environmentSubject(place)
		subject.Place.Environment += store.DeletedMark
		if err := op.RecordDelete(subject, environment.Stamp, environment.EnvironmentSpec); err != nil {
			return err
		}
		if err := requireIdle(ctx, op, place); err != nil {
			return err
		}
		return op.DeleteEnvironment(place)
	})
}
