package store

import (
	"context"
	"slices"
	"time"
	"weak"

	"gorm.io/gorm"

	"loadout/internal/model"
)

type serverRow struct {
	Project     string           `gorm:"primaryKey"`
	Environment string           `gorm:"primaryKey"`
	Name        string           `gorm:"primaryKey"`
	Spec        model.ServerSpec `gorm:"serializer:json"`
	Approval    *model.Approval  `gorm:"serializer:json"`
	Stamp       stampColumns     `gorm:"embedded"`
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
	server.Stamp = model.Stamp(r.Stamp)
	return server
}

// serverVersion identifies one state of a stored server. A revision comes round again if the database goes back in
// time, but not at the same time of day.
type serverVersion struct {
	Project, Environment, Name string
	Revision                   int64
	UpdatedAt                  time.Time
}

func (r *serverRow) version() serverVersion {
	return serverVersion{r.Project, r.Environment, r.Name, r.Stamp.Revision, r.Stamp.UpdatedAt.UTC()}
}

// readServers returns the servers of a project and its environments or, with no project, those of the platform.
// It decodes only those that this process has not met in their present state.
func (r Reader) readServers(db *gorm.DB, project string) ([]*model.Server, error) {
	const list = `SELECT project, environment, name, revision, updated_at FROM servers
		WHERE project = ? ORDER BY revision`
	versions, err := scan[serverVersion]("list servers", db.Raw(list, project))
	if err != nil {
		return nil, err
	}
	servers := make([]*model.Server, 0, len(versions))
	for _, version := range versions {
		version.UpdatedAt = version.UpdatedAt.UTC()
		if known := r.knownServer(version); known != nil {
			servers = append(servers, known)
			continue
		}
		// Read this one and all that are newer: after an edit, that is just the one.
		servers = slices.DeleteFunc(servers, func(server *model.Server) bool {
			return server.Revision == version.Revision
		})
		rows, err := all[serverRow](db.Where("project = ? AND revision >= ?", project, version.Revision))
		for _, row := range rows {
			server := r.knownServer(row.version())
			if server == nil {
				server = row.server()
				r.store.servers.Add(row.version(), weak.Make(server))
			}
			servers = append(servers, server)
		}
		return servers, err
	}
	return servers, nil
}

func (r Reader) knownServer(version serverVersion) *model.Server {
	if r.tx != nil && r.tx.servers[version] != nil {
		return r.tx.servers[version]
	}
	server, _ := r.store.servers.Get(version)
	return server.Value()
}

// SaveServer creates or replaces a server with its trust, and stamps it.
// For a template, which cannot change, it saves only the trust.
func (tx *Tx) SaveServer(ctx context.Context, server *model.Server) error {
	if server.Scope == model.PackageScope {
		return tx.saveTemplateApproval(ctx, server)
	}
	return tx.SaveServers(server.Project, []*model.Server{server})
}

// SaveServers is SaveServer for many of a project or, with none, of the platform. It takes a fraction of the time.
func (tx *Tx) SaveServers(project string, servers []*model.Server) error {
	if tx.servers == nil {
		tx.servers = map[serverVersion]*model.Server{}
	}
	rows, saved := make([]*serverRow, len(servers)), make([]*model.Server, len(servers))
	for i, server := range servers {
		row := keyOfServer(server)
		row.Spec, row.Approval, row.Stamp = server.ServerSpec, server.Approval(), tx.restamp(&server.Stamp)
		rows[i], saved[i] = row, row.server()
		tx.servers[row.version()] = saved[i]
	}
	return tx.amend(project, func() error { return saveAll(tx, rows, configTopic(project)) }, func(d *draft) error {
		for _, server := range saved {
			replace(d, d.serversAt(server.Environment), server.Name, server)
		}
		return nil
	})
}

// DeleteServers removes servers of one home.
func (tx *Tx) DeleteServers(home model.Home, servers []*model.Server) error {
	return tx.amend(home.Project, func() error { return tx.deleteServers(home, servers) }, func(d *draft) error {
		for _, server := range servers {
			replace(d, d.serversAt(home.Environment), server.Name, nil)
		}
		return nil
	})
}

func (tx *Tx) deleteServers(home model.Home, servers []*model.Server) error {
	if err := tx.configure(configTopic(home.Project)); err != nil {
		return err
	}
	names := mapped(servers, func(server *model.Server) string { return model.Fold(server.Name) })
	for some := range slices.Chunk(names, rowsPerInsert) {
		// GORM would take the empty parts of the key for parts to leave open.
		result := tx.db.Exec("DELETE FROM servers WHERE project = ? AND environment = ? AND name IN ?",
			home.Project, home.Environment, some)
		if err := tx.wrote("delete servers", result); err != nil {
			return err
		}
	}
	return nil
}

func keyOfServer(server *model.Server) *serverRow {
	return &serverRow{Project: server.Project, Environment: server.Environment, Name: model.Fold(server.Name)}
}
