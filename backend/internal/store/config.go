package store

import (
	"context"

	"gorm.io/gorm"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// config is the configuration of a project or, under the name "", of the platform.
type config struct {
	project  *resolve.Project
	platform *resolve.Platform
	// weight is its size in memory. storedBytes is no less than configBytes would say.
	weight, storedBytes int
}

// Platform returns the installation-wide configuration.
func (r Reader) Platform(ctx context.Context) (*resolve.Platform, error) {
	c, err := r.config(ctx, "")
	return c.platform, err
}

// Project returns a project's whole configuration.
func (r Reader) Project(ctx context.Context, name string) (*resolve.Project, error) {
	if name == "" {
		return nil, model.NotFound("project", name)
	}
	if r.tx != nil && r.tx.focus != nil && r.tx.focus.whole.Name == name {
		return r.tx.focus.read(ctx, r)
	}
	c, err := r.config(ctx, name)
	return c.project, err
}

func (r Reader) config(ctx context.Context, project string) (config, error) {
	topic := configTopic(project)
	if r.tx != nil && r.tx.mode == Configuration && r.tx.touched[topic] {
		return r.tx.readDraft(ctx, project)
	}
	load := func(ctx context.Context, r Reader) (config, error) {
		size, release, err := r.reserveConfig(ctx, project)
		if err != nil {
			return config{}, err
		}
		defer release()
		return loadConfig(ctx, r, project, size)
	}
	return r.store.configs.Get(ctx, r, project, load, topic)
}

func loadConfig(ctx context.Context, r Reader, project string, storedBytes int) (c config, err error) {
	if project == "" {
		c.platform, err = loadPlatform(ctx, r)
	} else {
		c.project, err = loadProject(ctx, r, project)
	}
	c.weight, c.storedBytes = BySize(c), storedBytes
	return c, err
}

func loadPlatform(ctx context.Context, r Reader) (*resolve.Platform, error) {
	var (
		servers  []*model.Server
		profiles []*profileRow
	)
	err := r.consistently(ctx, platformTopic, func(db *gorm.DB) (err error) {
		if servers, err = r.readServers(db, ""); err != nil {
			return err
		}
		profiles, err = all[profileRow](db)
		return err
	})
	if err != nil {
		return nil, err
	}
	platform := &resolve.Platform{Servers: resolve.Named[model.Server]{}, Profiles: resolve.Named[model.Profile]{}}
	for _, server := range servers {
		platform.Servers.Add(server.Name, server)
	}
	for _, row := range profiles {
		platform.Profiles.Add(row.Name, row.profile())
	}
	return platform, nil
}

func loadProject(ctx context.Context, r Reader, name string) (*resolve.Project, error) {
	var rows projectRows
	read := func(db *gorm.DB) error { return rows.read(r, db, name) }
	if err := r.consistently(ctx, projectTopic(name), read); err != nil {
		return nil, err
	}
	project := rows.assemble()
	for _, row := range rows.attachments {
		pkg, err := r.Package(ctx, row.Name, row.Version)
		if err != nil {
			return nil, err
		}
		project.Packages.Add(row.Name, &resolve.Attachment{Attachment: row.attachment(), Package: pkg})
	}
	return project, nil
}

// projectRows is everything stored about a project's configuration.
type projectRows struct {
	project      *projectRow
	environments []*environmentRow
	servers      []*model.Server
	secrets      []*secretRow
	personal     []*personalRow
	bindings     []*bindingRow
	attachments  []*attachmentRow
	profiles     []*profileAttachmentRow
	// facts describes each secret's value, by version, so that plaintext does not stay in memory.
	facts map[string]model.ValueFacts
}

func (p *projectRows) read(r Reader, db *gorm.DB, name string) (err error) {
	if p.project, err = one[projectRow](db.Where("name = ?", name), "project", name); err != nil {
		return err
	}
	for _, rows := range []any{&p.environments, &p.secrets, &p.personal, &p.bindings, &p.attachments, &p.profiles} {
		if err := find(db.Where("project = ?", name), rows); err != nil {
			return err
		}
	}
	if p.servers, err = r.readServers(db, name); err != nil {
		return err
	}
	return p.readFacts(r, db)
}

func (p *projectRows) readFacts(r Reader, db *gorm.DB) (err error) {
	p.facts, err = r.store.readFacts(db, append(
		mapped(p.secrets, func(row *secretRow) string { return row.VersionID }),
		mapped(p.personal, func(row *personalRow) string { return row.VersionID })...))
	return err
}

func (p *projectRows) assemble() *resolve.Project {
	project := &resolve.Project{
		Project:  *p.project.project(),
		Servers:  resolve.Named[model.Server]{},
		Bindings: resolve.Named[model.Binding]{},
		Packages: resolve.Named[resolve.Attachment]{},
		Profiles: resolve.Named[model.ProfileAttachment]{},
	}
	p.assembleEnvironments(project)
	for _, row := range p.bindings {
		project.Bindings.Add(row.Ref, row.binding())
	}
	for _, row := range p.profiles {
		project.Profiles.Add(row.Name, &model.ProfileAttachment{Name: row.Name, Stamp: model.Stamp(row.Stamp)})
	}
	return project
}

// assembleEnvironments also adds the project's own servers, if the rows have any.
func (p *projectRows) assembleEnvironments(project *resolve.Project) {
	project.Environments = map[string]*resolve.Environment{}
	for _, row := range p.environments {
		project.Environments[row.Name] = row.resolved()
	}
	for _, server := range p.servers {
		project.ServersAt(server.Environment).Add(server.Name, server)
	}
	for _, row := range p.secrets {
		project.Environments[row.Environment].Secrets.Add(row.Name, row.resolved(p.facts))
	}
	for _, row := range p.personal {
		own := &resolve.PersonalSecret{PersonalSecret: row.personal(), Facts: p.facts[row.VersionID]}
		project.Environments[row.Environment].Secrets.Get(row.Name).ByUser[row.UserID] = own
	}
}
