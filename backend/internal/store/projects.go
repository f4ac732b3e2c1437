package store

import (
	"context"

	"loadout/internal/model"
)

type projectRow struct {
	Name           string `gorm:"primaryKey"`
	Description    string
	AllowedHostEnv []string     `gorm:"serializer:json"`
	Stamp          stampColumns `gorm:"embedded"`
}

func (projectRow) TableName() string { return "projects" }

func (r *projectRow) project() *model.Project {
	spec := model.ProjectSpec{Name: r.Name, Description: r.Description, AllowedHostEnv: r.AllowedHostEnv}
	return &model.Project{ProjectSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// Projects lists the projects that some places are in.
func (r Reader) Projects(
	ctx context.Context, in model.PlaceSet, query model.PageQuery,
) (model.Page[*model.Project], error) {
	db, err := r.whereNamed(r.query(ctx), "name", "project", query.Q)
	if err != nil {
		return model.Page[*model.Project]{}, err
	}
	if !in.Everywhere {
		db = db.Where("name IN ?", mapped(in.Places, func(place model.Place) string { return place.Project }))
	}
	rows, err := page(r, db, byName, query, func(row *projectRow) string { return model.Fold(row.Name) })
	return model.MapPage(rows, (*projectRow).project), err
}

// HasProject reports whether a name is taken, whatever the letter case.
func (r Reader) HasProject(ctx context.Context, name string) (bool, error) {
	return exists[projectRow](r.query(ctx).Where("lower(name) = ?", model.Fold(name)))
}

// LockPlace keeps a project or an environment from being deleted until the transaction ends, so that what the
// transaction records there is marked or removed with the rest. It fails if the place is gone.
func (tx *Tx) LockPlace(place model.Place) error {
	if place.Project == "" {
		return nil
	}
	_, err := one[projectRow](tx.locking(againstDeletion).Where("name = ?", place.Project), "project", place.Project)
	if err != nil || place.Environment == "" {
		return err
	}
	query := tx.locking(againstDeletion).Where("project = ? AND name = ?", place.Project, place.Environment)
	_, err = one[environmentRow](query, "environment", place.Environment)
	return err
}

// SaveProject creates or replaces a project, and stamps it.
func (tx *Tx) SaveProject(project *model.Project) error {
	row := &projectRow{project.Name, project.Description, project.AllowedHostEnv, tx.restamp(&project.Stamp)}
	tx.touch(namesTopic)
	return tx.save(row, projectTopic(project.Name))
}

// DeleteProject removes a project with all that is in it, and its grants.
func (tx *Tx) DeleteProject(name string) error {
	tx.holdLaunches()
	if err := tx.retireSecrets("project = ?", name); err != nil {
		return err
	}
	if err := lockForDeletion[projectRow](tx, "name = ?", name); err != nil {
		return err
	}
	if err := tx.deleteConnections("project = ?", name); err != nil {
		return err
	}
	if err := tx.deleteDelegationsTo(name); err != nil {
		return err
	}
	if err := tx.delete(&projectRow{Name: name}, projectTopic(name), testsTopic(name), healthTopic(name)); err != nil {
		return err
	}
	if err := tx.deleteGrants("project = ?", name); err != nil {
		return err
	}
	if err := tx.detachHistoryLater(model.Place{Project: name}); err != nil {
		return err
	}
	return tx.exec("delete what a project holds", map[string]any{"project": name},
		"DELETE FROM servers WHERE project = @project",
		"DELETE FROM mentions WHERE project = @project",
		"DELETE FROM server_failures WHERE project = @project",
		"DELETE FROM test_results WHERE project = @project")
}
