package store

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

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

func (templateApproval) TableName() string { return "template_approvals" }

func packageVersion(db *gorm.DB, name, version string) (*packageRow, error) {
	return one[packageRow](db.Where("name = ? AND version = ?", name, version), "package version", name+"@"+version)
}

// Package returns a published version with the trust of its templates.
func (r Reader) Package(ctx context.Context, name, version string) (*resolve.Package, error) {
	load := func(ctx context.Context, r Reader) (*resolve.Package, error) {
		row, err := packageVersion(r.query(ctx).Omit("files"), name, version)
		if err != nil {
			return nil, err
		}
		return r.withTrust(ctx, row)
	}
	return r.store.packages.Get(ctx, r, packageKey{name, version}, load, packageTopic(name))
}

// Unpublished returns what a manifest would be once published, with the trust that its templates would inherit.
func (r Reader) Unpublished(ctx context.Context, manifest model.Manifest) (*resolve.Package, error) {
	return r.withTrust(ctx, &packageRow{Name: manifest.Name, Version: manifest.Version, Manifest: manifest})
}

func (r Reader) withTrust(ctx context.Context, row *packageRow) (*resolve.Package, error) {
	approvals, err := all[templateApproval](r.query(ctx).Where("package = ?", row.Name))
	if err != nil {
		return nil, err
	}
	return row.assemble(approvals), nil
}

func (r *packageRow) assemble(approvals []*templateApproval) *resolve.Package {
	pkg := &resolve.Package{
		PackageVersion: model.PackageVersion{
			Manifest: r.Manifest, Digest: r.Digest, PublishedBy: r.PublishedBy, PublishedAt: r.PublishedAt,
		},
		Servers: resolve.Named[model.Server]{},
	}
	for _, spec := range r.Manifest.Templates {
		template := model.NewServer(model.Home{Scope: model.PackageScope, Package: r.Name, Version: r.Version}, spec)
		template.UpdatedAt = r.PublishedAt
		pkg.Servers.Add(spec.Name, template)
	}
	for _, row := range approvals {
		// Without an approval of its own digest, a template is shown against the newest of its name.
		template := pkg.Servers.Get(row.Name)
		if template == nil || template.Trusted {
			continue
		}
		if row.Digest == template.Digest || template.Trust == nil || row.Approval.At.After(template.Trust.At) {
			template.SetApproval(credential.MaskApproval(&row.Approval))
		}
	}
	return pkg
}

// PackageFiles returns the files of a published version.
func (r Reader) PackageFiles(ctx context.Context, name, version string) (map[string]string, error) {
	row, err := packageVersion(r.query(ctx).Select("files"), name, version)
	if err != nil {
		return nil, err
	}
	return row.Files, nil
}

// Packages sums up the package of a name or, with none, every package.
func (r Reader) Packages(ctx context.Context, name string) (resolve.Named[model.Package], error) {
	query := whereSet(r.query(ctx), "lower(name)", model.Fold(name))
	rows, err := all[packageRow](query.Select("name", "version", "description").Order("published_at DESC"))
	packages, descriptions := resolve.Named[model.Package]{}, map[packageKey]string{}
	for _, row := range rows {
		pkg := packages.Get(row.Name)
		if pkg == nil {
			pkg = &model.Package{Name: row.Name}
			packages.Add(row.Name, pkg)
		}
		pkg.Versions = append(pkg.Versions, row.Version)
		descriptions[packageKey{pkg.Name, row.Version}] = row.Description
	}
	for _, pkg := range packages {
		sortVersions(pkg.Versions)
		pkg.Description = descriptions[packageKey{pkg.Name, pkg.Versions[0]}]
	}
	return packages, err
}

// Publish stores a new version.
func (tx *Tx) Publish(version *model.PackageVersion, files map[string]string) error {
	row := &packageRow{
		Name: version.Name, Version: version.Version, Description: version.Description, Digest: version.Digest,
		PublishedBy: version.PublishedBy, PublishedAt: version.PublishedAt, Manifest: version.Manifest, Files: files,
	}
	if err := tx.save(row, packageTopic(version.Name)); err != nil {
		return err
	}
	names := slices.Clone(version.Requirements)
	for _, flow := range version.Flows {
		names = append(names, refNames(flow.Refs)...)
		for _, node := range flow.Nodes {
			names = append(names, refNames(node.Refs)...)
		}
	}
	return tx.setMentions(mentionRow{Kind: model.FromPackage, Name: version.Name, Version: version.Version}, names...)
}

// DeletePackage removes one version or, with none given, all. Trust goes with the last version.
func (tx *Tx) DeletePackage(name, version string) error {
	if err := tx.configure(packageTopic(name)); err != nil {
		return err
	}
	return tx.exec("delete a package", map[string]any{"name": name, "version": version, "kind": model.FromPackage},
		"DELETE FROM package_versions WHERE name = @name AND @version IN ('', version)",
		"DELETE FROM mentions WHERE project = '' AND kind = @kind AND name = @name AND @version IN ('', version)",
		"DELETE FROM template_approvals WHERE package = @name AND package NOT IN (SELECT name FROM package_versions)")
}

func (tx *Tx) saveTemplateApproval(ctx context.Context, template *model.Server) error {
	projects, err := tx.ProjectsWithPackage(ctx, template.Package, "")
	if err != nil {
		return err
	}
	if err := tx.keepTemplate(template); err != nil {
		return err
	}
	tx.touch(mapped(projects, projectTopic)...)
	row := &templateApproval{Package: template.Package, Name: model.Fold(template.Name), Digest: template.Digest}
	if !template.Trusted {
		return tx.delete(row, packageTopic(template.Package))
	}
	row.Approval = *template.Approval()
	return tx.save(row, packageTopic(template.Package))
}
