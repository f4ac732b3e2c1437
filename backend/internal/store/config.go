package store

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

func (s *Store) loadPlatform(ctx context.Context) (*resolve.Platform, error) {
	var (
		servers  []*model.Server
		profiles []*model.Profile
		tests    []*testRow
	)
	err := s.view(ctx, func(db *gorm.DB) (err error) {
		servers, err = s.readServers(db, "")
		return errors.Join(err, findIn(db, "", &tests), db.Find(&profiles).Error)
	})
	if err != nil {
		return nil, err
	}
	platform := &resolve.Platform{Servers: resolve.Named[model.Server]{}, Profiles: resolve.Named[model.Profile]{}, Tests: indexTests(tests)}
	for _, server := range servers {
		platform.Servers.Add(server.Name, server)
	}
	for _, profile := range profiles {
		platform.Profiles.Add(profile.Name, profile)
	}
	return platform, nil
}

// findIn fills each slice with a project's rows of that type.
func findIn(db *gorm.DB, project string, slices ...any) error {
	for _, rows := range slices {
		if err := db.Where("project = ?", project).Find(rows).Error; err != nil {
			return err
		}
	}
	return nil
}

// Project returns a project's whole configuration.
func (s *Store) Project(ctx context.Context, name string) (*resolve.Project, error) {
	load := func(ctx context.Context) (*resolve.Project, error) {
		rows, err := s.readProject(ctx, name)
		if err != nil {
			return nil, err
		}
		project := rows.assemble()
		for _, attachment := range rows.attachments {
			pkg, err := s.Package(ctx, attachment.Name, attachment.Version)
			if err != nil {
				return nil, err
			}
			project.Packages.Add(attachment.Name, &resolve.Attachment{Attachment: *attachment, Package: pkg})
		}
		return project, nil
	}
	return s.projects.Get(ctx, name, load, ProjectTopic(name), PackagesTopic)
}

// projectRows is everything stored about a project.
type projectRows struct {
	project      *model.Project
	environments []*model.Environment
	servers      []*model.Server
	secrets      []*model.Secret
	personal     []*model.PersonalSecret
	bindings     []*model.Binding
	attachments  []*model.Attachment
	profiles     []*model.ProfileAttachment
	tests        []*testRow
	// values is dropped as soon as its facts are noted, so that plaintext does not stay in memory.
	values map[string]string
}

func (s *Store) readProject(ctx context.Context, name string) (*projectRows, error) {
	var r projectRows
	return &r, s.view(ctx, func(db *gorm.DB) (err error) {
		if r.project, err = one[model.Project](db.Where("name = ?", name), "project", name); err != nil {
			return err
		}
		if err := findIn(db, name, &r.environments, &r.secrets, &r.personal, &r.bindings, &r.attachments, &r.profiles, &r.tests); err != nil {
			return err
		}
		if r.servers, err = s.readServers(db, name); err != nil {
			return err
		}
		r.values, err = s.decrypt(db.Where(
			"id IN (SELECT version_id FROM secrets WHERE project = ? UNION ALL SELECT version_id FROM personal_secrets WHERE project = ?)", name, name))
		return err
	})
}

func (r *projectRows) assemble() *resolve.Project {
	project := &resolve.Project{
		Project: *r.project, Environments: map[string]*resolve.Environment{}, Tests: indexTests(r.tests),
		Servers: resolve.Named[model.Server]{}, Bindings: resolve.Named[model.Binding]{},
		Packages: resolve.Named[resolve.Attachment]{}, Profiles: resolve.Named[model.ProfileAttachment]{},
	}
	for _, environment := range r.environments {
		project.Environments[environment.Name] = &resolve.Environment{
			Environment: *environment, Servers: resolve.Named[model.Server]{}, Secrets: resolve.Named[resolve.Secret]{},
		}
	}
	for _, server := range r.servers {
		project.ServersAt(server.Environment).Add(server.Name, server)
	}
	for _, secret := range r.secrets {
		project.Environments[secret.Environment].Secrets.Add(secret.Name,
			&resolve.Secret{Secret: *secret, Facts: r.facts(secret.VersionID), ByUser: map[string]*resolve.PersonalSecret{}})
	}
	for _, own := range r.personal {
		secret := project.Environments[own.Environment].Secrets.Get(own.Name)
		secret.ByUser[own.UserID] = &resolve.PersonalSecret{PersonalSecret: *own, Facts: r.facts(own.VersionID)}
	}
	for _, binding := range r.bindings {
		project.Bindings.Add(binding.Ref, binding)
	}
	for _, profile := range r.profiles {
		project.Profiles.Add(profile.Name, profile)
	}
	return project
}

func (r *projectRows) facts(versionID string) model.ValueFacts {
	if value, ok := r.values[versionID]; ok {
		return credential.FactsOf(value)
	}
	return model.ValueFacts{}
}
