package store

import (
	"context"

	"gorm.io/gorm"

	"time"

	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/resolve"
)

type packageKey struct{ name, version string }

type packageRow struct {
	Name        string `gorm:"primaryKey"`
	Version     string `gorm:"primaryKey"`
	Description string
	Digest      string
	PublishedBy string
	PublishedAt time.Time
	Manifest    model.Manifest    `gorm:"serializer:json"`
	Files       map[string]string `gorm:"serializer:json"`
}

func (packageRow) TableName() string { return "package_versions" }

// templateApproval is keyed by digest and not by version, so an unchanged template stays trusted in the next version.
type templateApproval struct {
	Package  string         `gorm:"primaryKey"`
	Name     string         `gorm:"primaryKey"`
	Digest   string         `gorm:"primaryKey"`
	Approval model.Approval `gorm:"serializer:json"`
}

func (s *Store) packageVersion(ctx context.Context, name, version string) *gorm.DB {
	return s.read(ctx).Where("name = ? AND version = ?", name, version)
}

// Package returns a published version with the trust of its templates.
func (s *Store) Package(ctx context.Context, name, version string) (*resolve.Package, error) {
	load := func(ctx context.Context) (*resolve.Package, error) {
		row, err := one[packageRow](s.packageVersion(ctx, name, version).Omit("files"), "package version", name+"@"+version)
		if err != nil {
			return nil, err
		}
		approvals, err := all[templateApproval](s.read(ctx).Where("package = ?", name))
		if err != nil {
			return nil, err
		}
		return row.assemble(approvals), nil
	}
	return s.packages.Get(ctx, packageKey{name, version}, load, PackagesTopic)
}

func (r *packageRow) assemble(approvals []*templateApproval) *resolve.Package {
	pkg := &resolve.Package{
		PackageVersion: model.PackageVersion{Manifest: r.Manifest, Digest: r.Digest, PublishedBy: r.PublishedBy, PublishedAt: r.PublishedAt},
		Servers:        resolve.Named[model.Server]{},
	}
	for _, spec := range r.Manifest.Templates {
		template := model.NewServer(model.Home{Scope: model.PackageScope, Package: r.Name, Version: r.Version}, spec)
		template.UpdatedAt = r.PublishedAt
		pkg.Servers.Add(spec.Name, template)
	}
	for _, row := range approvals {
		// Without an approval of its own digest, a template is shown against the newest of its name.
		template := pkg.Servers.Get(row.Name)
		if template != nil && !template.Trusted && (row.Digest == template.Digest || template.Trust == nil || row.Approval.At.After(template.Trust.At)) {
			template.SetApproval(credential.MaskApproval(&row.Approval))
		}
	}
	return pkg
}

// PackageFiles returns the files of a published version.
func (s *Store) PackageFiles(ctx context.Context, name, version string) (map[string]string, error) {
	row, err := one[packageRow](s.packageVersion(ctx, name, version).Select("files"), "package version", name+"@"+version)
	if err != nil {
		return nil, err
	}
	return row.Files, nil
}

// Packages sums up the package of a name or, with none, every package.
func (s *Store) Packages(ctx context.Context, name string) (resolve.Named[model.Package], error) {
	rows, err := all[packageRow](whereSet(s.read(ctx), "lower(name)", model.Fold(name)).Select("name", "version", "description").Order("published_at DESC"))
	packages := resolve.Named[model.Package]{}
	for _, row := range rows {
		pkg := packages.Get(row.Name)
		if pkg == nil {
			pkg = &model.Package{Name: row.Name, Description: row.Description}
			packages.Add(row.Name, pkg)
		}
		pkg.Versions = append(pkg.Versions, row.Version)
	}
	return packages, err
}

// ProjectsWithPackage lists the projects that have a package attached, in the given version or, with none, in any.
func (s *Store) ProjectsWithPackage(ctx context.Context, name, version string) (projects []string, err error) {
	err = whereSet(s.read(ctx).Model(&model.Attachment{}).Where("name = ?", name), "version", version).Order("project").Pluck("project", &projects).Error
	return projects, err
}

// ProjectsWithProfile lists the projects that have an agent profile attached.
func (s *Store) ProjectsWithProfile(ctx context.Context, name string) (projects []string, err error) {
	err = s.read(ctx).Model(&model.ProfileAttachment{}).Where("name = ?", name).Order("project").Pluck("project", &projects).Error
	return projects, err
}

// Publish stores a new version.
func (tx *Tx) Publish(version *model.PackageVersion, files map[string]string) error {
	return tx.db.Create(&packageRow{
		version.Name, version.Version, version.Description, version.Digest, version.PublishedBy, version.PublishedAt, version.Manifest, files,
	}).Error
}

// DeletePackage removes one version or, with none given, all. Trust goes with the last version.
func (tx *Tx) DeletePackage(name, version string) error {
	tx.raise(PackagesTopic)
	if err := whereSet(tx.db.Where("name = ?", name), "version", version).Delete(&packageRow{}).Error; err != nil {
		return err
	}
	return tx.db.Exec("DELETE FROM template_approvals WHERE package = ? AND package NOT IN (SELECT name FROM package_versions)", name).Error
}

func (tx *Tx) saveTemplateApproval(template *model.Server) error {
	tx.raise(PackagesTopic)
	row := templateApproval{Package: template.Package, Name: model.Fold(template.Name), Digest: template.Digest}
	if !template.Trusted {
		return tx.db.Delete(&row).Error
	}
	row.Approval = *template.Approval()
	return upsert(tx.db, []templateApproval{row})
}
