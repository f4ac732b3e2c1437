package store

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

type serverRow struct {
	Project     string           `gorm:"primaryKey"`
	Environment string           `gorm:"primaryKey"`
	Name        string           `gorm:"primaryKey"`
	Spec        model.ServerSpec `gorm:"serializer:json"`
	Approval    *model.Approval  `gorm:"serializer:json"`
	model.Stamp
}

func (serverRow) TableName() string { return "servers" }

func (r *serverRow) server() *model.Server {
	home := model.Home{Scope: model.EnvironmentScope, Project: r.Project, Environment: r.Environment}
	if r.Project == "" {
		home.Scope = model.PlatformScope
	} else if r.Environment == "" {
		home.Scope = model.ProjectScope
	}
	server := model.NewServer(home, r.Spec)
	server.SetApproval(r.Approval)
	server.Stamp = r.Stamp
	return server
}

// serverVersion identifies one state of a stored server.
type serverVersion struct {
	Project, Environment, Name string
	Revision                   int64
}

// readServers returns the servers of a project and its environments or, with no project, those of the platform.
func (s *Store) readServers(db *gorm.DB, project string) ([]*model.Server, error) {
	var versions []serverVersion
	if err := db.Raw("SELECT project, environment, name, revision FROM servers WHERE project = ? ORDER BY revision", project).Scan(&versions).Error; err != nil {
		return nil, err
	}
	servers := make([]*model.Server, 0, len(versions))
	for _, version := range versions {
		if known, ok := s.servers.Get(version); ok {
			servers = append(servers, known)
			continue
		}
		// Read this one and all that are newer: after an edit, that is just the one.
		servers = slices.DeleteFunc(servers, func(server *model.Server) bool { return server.Revision == version.Revision })
		rows, err := all[serverRow](db.Where("project = ? AND revision >= ?", project, version.Revision))
		for _, row := range rows {
			servers = append(servers, row.server())
			s.servers.Add(serverVersion{project, row.Environment, row.Name, row.Revision}, servers[len(servers)-1])
		}
		return servers, err
	}
	return servers, nil
}

// SaveServer creates or replaces a server with its trust, and stamps it. For a template, which cannot change, it saves only the trust.
func (tx *Tx) SaveServer(server *model.Server) error {
	if server.Scope == model.PackageScope {
		return tx.saveTemplateApproval(server)
	}
	tx.raise(configTopic(server.Project))
	server.Stamp = tx.stamp()
	return upsert(tx.db, []serverRow{{server.Project, server.Environment, model.Fold(server.Name), server.ServerSpec, server.Approval(), server.Stamp}})
}

// DeleteServer removes a server.
func (tx *Tx) DeleteServer(server *model.Server) error {
	tx.raise(configTopic(server.Project))
	return tx.db.Exec("DELETE FROM servers WHERE project = ? AND environment = ? AND name = ?", server.Project, server.Environment, model.Fold(server.Name)).Error
}

// ProjectsNaming lists the projects whose configuration may name a ref or bind a server of that name.
// It is a quick first cut: only resolving the project tells.
func (s *Store) ProjectsNaming(ctx context.Context, name string) ([]string, error) {
	var projects []string
	err := s.read(ctx).Raw(`
		SELECT project FROM bindings WHERE lower(target) LIKE @name
		UNION SELECT project FROM environments WHERE lower(required) LIKE @name OR lower(additional) LIKE @name
		UNION SELECT project FROM attachments WHERE (name, version) IN (SELECT name, version FROM package_versions WHERE lower(manifest) LIKE @name)
		UNION SELECT project FROM profile_attachments WHERE name IN (SELECT name FROM profiles WHERE lower(required) LIKE @name OR lower(additional) LIKE @name)
		ORDER BY project`, map[string]any{"name": mentions(name)}).Scan(&projects).Error
	return projects, err
}

// BindingsTo returns every project's bindings that target a platform server.
func (s *Store) BindingsTo(ctx context.Context, server *model.Server) ([]*model.Binding, error) {
	bindings, err := all[model.Binding](s.read(ctx).Where("lower(target) LIKE ?", mentions(server.Name)).Order("project, ref"))
	return slices.DeleteFunc(bindings, func(binding *model.Binding) bool { return !binding.Target.Is(server) }), err
}

// mentions returns a pattern for lower-cased JSON text that may hold a name as a string.
func mentions(name string) string { return `%"` + model.Fold(name) + `"%` }

// Platform returns the installation-wide configuration.
func (s *Store) Platform(ctx context.Context) (*resolve.Platform, error) {
	return s.platform.Get(ctx, struct{}{}, s.loadPlatform, PlatformTopic)
}
