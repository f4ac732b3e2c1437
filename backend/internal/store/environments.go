package store

import (
	"context"
	"slices"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// refColumns is a model.Refs in a row.
type refColumns struct {
	Required   []string `gorm:"serializer:json"`
	Additional []string `gorm:"serializer:json"`
}

type environmentRow struct {
	Project      string `gorm:"primaryKey"`
	Name         string `gorm:"primaryKey"`
	Description  string
	DefaultAgent model.Agent
	Refs         refColumns   `gorm:"embedded"`
	Stamp        stampColumns `gorm:"embedded"`
}

func (environmentRow) TableName() string { return "environments" }

func (r *environmentRow) environment() model.Environment {
	spec := model.EnvironmentSpec{
		Name: r.Name, Description: r.Description, DefaultAgent: r.DefaultAgent, Refs: model.Refs(r.Refs),
	}
	return model.Environment{Project: r.Project, EnvironmentSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// resolved returns the environment with no servers or secrets.
func (r *environmentRow) resolved() *resolve.Environment {
	return &resolve.Environment{
		Environment: r.environment(), Servers: resolve.Named[model.Server]{}, Secrets: resolve.Named[resolve.Secret]{},
	}
}

// SaveEnvironment creates or replaces an environment, and stamps it.
func (tx *Tx) SaveEnvironment(e *model.Environment) error {
	row := &environmentRow{e.Project, e.Name, e.Description, e.DefaultAgent, refColumns(e.Refs), tx.restamp(&e.Stamp)}
	err := tx.amend(e.Project, func() error { return tx.save(row, projectTopic(e.Project)) }, func(d *draft) error {
		saved := row.resolved()
		if current := d.project.Environments[e.Name]; current != nil {
			d.weight -= model.SizeOf(current.Environment)
			saved.Servers, saved.Secrets = current.Servers, current.Secrets
		}
		d.project.Environments[e.Name] = saved
		d.resize(0, model.SizeOf(saved.Environment))
		return nil
	})
	if err != nil {
		return err
	}
	source := mentionRow{Project: e.Project, Kind: model.FromEnvironment, Name: e.Name}
	return tx.setMentions(source, refNames(e.Refs)...)
}

// DeleteEnvironment removes an environment with its servers, secrets and grants.
func (tx *Tx) DeleteEnvironment(place model.Place) error {
	project, name := place.Project, place.Environment
	tx.holdLaunches()
	if err := tx.retireSecrets("project = ? AND environment = ?", project, name); err != nil {
		return err
	}
	if err := lockForDeletion[environmentRow](tx, "project = ? AND name = ?", project, name); err != nil {
		return err
	}
	if err := tx.deleteConnections("project = ? AND environment = ?", project, name); err != nil {
		return err
	}
	if err := tx.delete(&environmentRow{Project: project, Name: name}, projectTopic(project)); err != nil {
		return err
	}
	if err := tx.deleteGrants("project = ? AND environment = ?", project, name); err != nil {
		return err
	}
	if err := tx.detachHistoryLater(place); err != nil {
		return err
	}
	args := map[string]any{"project": project, "name": name, "kind": model.FromEnvironment}
	return tx.exec("delete what an environment holds", args,
		"DELETE FROM servers WHERE project = @project AND environment = @name",
		"DELETE FROM mentions WHERE project = @project AND kind = @kind AND name = @name")
}

// EnvironmentsIn lists, in order, the environments that some places cover.
func (r Reader) EnvironmentsIn(ctx context.Context, in model.PlaceSet) ([]model.Place, error) {
	db := r.query(ctx).Table("environments").Select("project, name AS environment").Order("project, name")
	if in.Everywhere {
		return scan[model.Place]("list environments", db)
	}
	covering := map[model.Place]bool{}
	for _, place := range in.Places {
		covering[place] = true
	}
	projects := mapped(in.Places, func(place model.Place) string { return place.Project })
	places, err := scan[model.Place]("list environments", db.Where("project IN ?", projects))
	isOutside := func(place model.Place) bool { return !covering[place] && !covering[place.WholeProject()] }
	return slices.DeleteFunc(places, isOutside), err
}
