// Package projects manages what a project decides: its environments, secrets, bindings and
// attachments, and the ledger that shows what those add up to.
package projects

import (
	"cmp"
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/catalog"
	"loadout/internal/model"
	"loadout/internal/resolve"
	"loadout/internal/store"
)

// Service is the use cases of projects.
type Service struct {
	store   *store.Store
	access  *access.Service
	catalog *catalog.Service
}

// New returns the service.
func New(data *store.Store, gate *access.Service, servers *catalog.Service) *Service {
	return &Service{store: data, access: gate, catalog: servers}
}

func whole(project string) model.Place { return model.Place{Project: project} }

// view returns the configuration at a place, for a caller who holds projects:view or one of the other permissions there.
func (s *Service) view(ctx context.Context, caller *access.Caller, place model.Place, others ...model.Permission) (*resolve.Context, error) {
	if err := caller.RequireView(place, others...); err != nil {
		return nil, err
	}
	return s.catalog.Context(ctx, place, caller.User.ID)
}

// change applies a change to the configuration at a place, for a caller who holds a permission there.
func (s *Service) change(
	ctx context.Context, caller *access.Caller, place model.Place, permission model.Permission, apply func(*access.Change, *resolve.Context) error,
) error {
	return s.access.Change(ctx, caller, access.Needs(place, permission), func(change *access.Change) error {
		c, err := s.catalog.Context(ctx, place, caller.User.ID)
		if err != nil {
			return err
		}
		return apply(change, c)
	})
}

func projectSubject(name string) access.Subject {
	return access.Subject{Noun: "project", Name: name, Place: whole(name)}
}

func describeProject(caller *access.Caller, project model.Project) *model.Project {
	project.Permissions = caller.Permissions(whole(project.Name))
	return &project
}

// Projects lists the projects in which the caller holds anything.
func (s *Service) Projects(ctx context.Context, caller *access.Caller, query model.PageQuery) (model.Page[*model.Project], error) {
	projects, err := s.store.Projects(ctx, caller.Reach(model.ProjectPermissions...), query)
	return model.MapPage(projects, func(project *model.Project) *model.Project { return describeProject(caller, *project) }), err
}

// seen returns a project in which the caller holds anything.
func (s *Service) seen(ctx context.Context, caller *access.Caller, name string) (*resolve.Project, error) {
	if !caller.Sees(whole(name)) {
		return nil, caller.Hidden(whole(name))
	}
	return s.store.Project(ctx, name)
}

// Project returns a project.
func (s *Service) Project(ctx context.Context, caller *access.Caller, name string) (*model.Project, error) {
	project, err := s.seen(ctx, caller, name)
	if err != nil {
		return nil, err
	}
	return describeProject(caller, project.Project), nil
}

// CreateProject adds a project with its default environment. A creator who could not otherwise manage it becomes its owner.
func (s *Service) CreateProject(ctx context.Context, caller *access.Caller, spec model.ProjectSpec) (*model.Project, error) {
	project := model.Project{ProjectSpec: spec}
	err := s.access.Change(ctx, caller, access.Needs(model.Installation, model.CreateProjects), func(change *access.Change) error {
		if err := cmp.Or(spec.Validate().Err(), mayAllow(change.Caller, nil, spec.AllowedHostEnv)); err != nil {
			return err
		}
		if taken, err := s.store.HasProject(ctx, spec.Name); err != nil {
			return err
		} else if taken {
			return model.Duplicate("project", spec.Name)
		}
		if err := change.Create(projectSubject(spec.Name), &project, spec); err != nil {
			return err
		}
		creator, err := s.access.Member(ctx, caller.User.Email)
		if err == nil && !creator.Can(model.AdministerProject, model.Installation) {
			_, err = change.Grant(model.GrantSpec{User: caller.User.Email, Role: model.OwnerRole, Place: whole(spec.Name)})
		}
		if err != nil {
			return err
		}
		return change.Save(&model.Environment{Project: spec.Name, EnvironmentSpec: model.EnvironmentSpec{Name: model.DefaultEnvironment}})
	})
	if err == nil {
		caller, err = s.access.Refresh(ctx, caller)
	}
	if err != nil {
		return nil, err
	}
	return describeProject(caller, project), nil
}

// UpdateProject replaces a project's settings.
func (s *Service) UpdateProject(ctx context.Context, caller *access.Caller, name string, spec model.ProjectSpec) (*model.Project, error) {
	var project model.Project
	err := s.change(ctx, caller, whole(name), model.AdministerProject, func(change *access.Change, c *resolve.Context) error {
		current := c.Project.Project
		if spec.AllowedHostEnv == nil {
			spec.AllowedHostEnv = current.AllowedHostEnv
		}
		faults := spec.Validate()
		faults.Fixed("name", spec.Name, name)
		if err := cmp.Or(faults.Err(), mayAllow(change.Caller, current.AllowedHostEnv, spec.AllowedHostEnv)); err != nil {
			return err
		}
		project = model.Project{ProjectSpec: spec, Stamp: current.Stamp}
		return change.Update(projectSubject(name), &project, current.ProjectSpec, spec)
	})
	return describeProject(caller, project), err
}

// mayAllow keeps a project's admins from helping themselves to the server's variables.
func mayAllow(caller *access.Caller, before, after []string) error {
	if slices.Equal(model.SortedSet(before), model.SortedSet(after)) {
		return nil
	}
	return caller.Require(model.Installation, model.TrustServers)
}

// DeleteProject removes a project that has no active tasks, with all that is in it.
func (s *Service) DeleteProject(ctx context.Context, caller *access.Caller, name string) error {
	return s.change(ctx, caller, whole(name), model.DeleteProjects, func(change *access.Change, c *resolve.Context) error {
		project := &c.Project.Project
		subject := projectSubject(name)
		subject.Place.Project += store.DeletedMark
		if err := cmp.Or(change.Removing(subject, &project.Stamp, project.ProjectSpec), s.requireIdle(ctx, whole(name))); err != nil {
			return err
		}
		return change.DeleteProject(project)
	})
}

func (s *Service) requireIdle(ctx context.Context, place model.Place) error {
	count, err := s.store.CountActiveTasks(ctx, place)
	if count > 0 {
		return model.Errorf(model.KindConflict, "in_use", "The %s has %s. It can be deleted once all have ended or been revoked.", place, model.Plural(int(count), "active task"))
	}
	return err
}
