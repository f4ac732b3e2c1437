package store

import (
	"context"

	"loadout/internal/model"
)

// Projects lists the projects that a reach touches.
func (s *Store) Projects(ctx context.Context, reach model.Reach, query model.PageQuery) (model.Page[*model.Project], error) {
	db := s.read(ctx)
	if !reach.Everywhere {
		names := make([]string, len(reach.Places))
		for i, place := range reach.Places {
			names[i] = place.Project
		}
		db = db.Where("name IN ?", names)
	}
	return page(db, order{column: "lower(name)", searched: "name"}, query, func(project *model.Project) string { return model.Fold(project.Name) })
}

// HasProject reports whether a name is taken, whatever the letter case.
func (s *Store) HasProject(ctx context.Context, name string) (bool, error) {
	project, err := first[model.Project](s.read(ctx).Where("lower(name) = ?", model.Fold(name)))
	return project != nil, err
}

// DeletedMark is added to the name of a project or environment in the tasks and events that outlive it.
// No name can hold it, so a later namesake's members do not inherit that history.
const DeletedMark = " (deleted)"

// DeleteProject removes a project with all that is in it, and its grants.
func (tx *Tx) DeleteProject(project *model.Project) error {
	tx.raise(AccessTopic)
	if err := tx.retireSecrets("project = ?", project.Name); err != nil {
		return err
	}
	err := tx.execAll([]string{
		"DELETE FROM servers WHERE project = @project",
		"DELETE FROM grants WHERE project = @project",
		"DELETE FROM test_results WHERE project = @project",
		"DELETE FROM call_totals WHERE server_key LIKE @servers ESCAPE '\\'",
		"UPDATE tasks SET project = @marked WHERE project = @project",
		"UPDATE audit_events SET project = @marked WHERE project = @project",
	}, map[string]any{"project": project.Name, "marked": project.Name + DeletedMark, "servers": "%/" + likeEscaper.Replace(project.Name) + "/%/%/%"})
	if err != nil {
		return err
	}
	return tx.Delete(project)
}

// DeleteEnvironment removes an environment with its servers, secrets and grants.
func (tx *Tx) DeleteEnvironment(environment *model.Environment) error {
	tx.raise(AccessTopic)
	if err := tx.retireSecrets("project = ? AND environment = ?", environment.Project, environment.Name); err != nil {
		return err
	}
	err := tx.execAll([]string{
		"DELETE FROM servers WHERE project = @project AND environment = @name",
		"DELETE FROM grants WHERE project = @project AND environment = @name",
		"DELETE FROM call_totals WHERE server_key LIKE @servers ESCAPE '\\'",
		"UPDATE tasks SET environment = @marked WHERE project = @project AND environment = @name",
		"UPDATE audit_events SET environment = @marked WHERE project = @project AND environment = @name",
	}, map[string]any{
		"project": environment.Project, "name": environment.Name, "marked": environment.Name + DeletedMark,
		"servers": "environment/" + likeEscaper.Replace(environment.Project+"/"+environment.Name) + "/%",
	})
	if err != nil {
		return err
	}
	return tx.Delete(environment)
}
