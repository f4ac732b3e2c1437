package catalog

import (
	"context"
	"slices"

	"loadout/internal/access"
	"loadout/internal/flows"
	"loadout/internal/model"
)

var managesPackages = access.Needs(model.Installation, model.ManagePackages)

func packageSubject(name string) access.Subject { return access.Subject{Noun: "package", Name: name} }

// Packages lists packages with their versions.
func (s *Service) Packages(
	ctx context.Context, caller *access.Caller, query model.PageQuery,
) (model.Page[*model.Package], error) {
	if err := caller.RequireCatalog(); err != nil {
		return model.Page[*model.Package]{}, err
	}
	packages, err := caller.Data.Packages(ctx, "")
	return packages.Page(query), err
}

// Package returns a package with its versions.
func (s *Service) Package(ctx context.Context, caller *access.Caller, name string) (*model.Package, error) {
	if err := caller.RequireCatalog(); err != nil {
		return nil, err
	}
	packages, err := caller.Data.Packages(ctx, name)
	if err != nil {
		return nil, err
	}
	return packages.Find("package", name)
}

// PackageVersion returns one version of a package.
func (s *Service) PackageVersion(
	ctx context.Context, caller *access.Caller, name, version string,
) (*model.PackageVersion, error) {
	if err := caller.RequireCatalog(); err != nil {
		return nil, err
	}
	pkg, err := caller.Data.Package(ctx, name, version)
	if err != nil {
		return nil, err
	}
	return &pkg.PackageVersion, nil
}

// PackageFiles returns the files of a version, as they were published.
func (s *Service) PackageFiles(
	ctx context.Context, caller *access.Caller, name, version string,
) (model.PackageFiles, error) {
	if err := caller.RequireCatalog(); err != nil {
		return model.PackageFiles{}, err
	}
	files, err := caller.Data.PackageFiles(ctx, name, version)
	return model.PackageFiles{Files: files}, err
}

// Publish stores files as an immutable version. Publishing the same files again changes nothing.
func (s *Service) Publish(
	ctx context.Context, change access.Change, files map[string]string,
) (*model.PackageVersion, error) {
	version := &model.PackageVersion{}
	err := change.Prepare(ctx, managesPackages, func(*access.Caller) error {
		if err := reserveFor(ctx, files, nil); err != nil {
			return err
		}
		var faults model.Faults
		version.Manifest, version.Warnings, faults = flows.Read(files)
		version.Digest = flows.Digest(files)
		return faults.Err()
	})
	if err != nil {
		return nil, err
	}
	return version, change.Do(ctx, managesPackages, func(op *access.Operation) error {
		packages, err := op.Packages(ctx, version.Name)
		if err != nil {
			return err
		}
		known := packages.Get(version.Name)
		if known != nil && known.Name != version.Name {
			return model.Duplicate("package", known.Name)
		}
		if known != nil && slices.Contains(known.Versions, version.Version) {
			return republish(ctx, op, version)
		}
		version.PublishedBy, version.PublishedAt = op.Caller.User.Email, op.Now()
		op.Record(packageSubject(version.Name), "publish",
			model.Change{Field: "version", After: version.Version},
			model.Change{Field: "digest", After: version.Digest})
		return op.Publish(version, files)
	})
}

func republish(ctx context.Context, op *access.Operation, version *model.PackageVersion) error {
	published, err := op.Package(ctx, version.Name, version.Version)
	if err != nil {
		return err
	}
	if published.Digest != version.Digest {
		return model.Errorf(model.KindConflict, "version_exists",
			"Version %s of %s is already published with other contents, and versions never change. "+
				"Give this one a new version.", version.Version, version.Name)
	}
	version.PublishedBy, version.PublishedAt = published.PublishedBy, published.PublishedAt
	op.Unchanged()
	return nil
}

// DeletePackage removes one version or, with none given, every version. No project may have it attached.
func (s *Service) DeletePackage(ctx context.Context, change access.Change, name, version string) error {
	return change.Do(ctx, managesPackages, func(op *access.Operation) error {
		pkg, err := s.Package(ctx, op.Caller, name)
		if err != nil {
			return err
		}
		removed := pkg.Versions
		if version != "" {
			if removed = []string{version}; !slices.Contains(pkg.Versions, version) {
				return model.NotFound("package version", name+"@"+version)
			}
		}
		if projects, err := op.ProjectsWithPackage(ctx, pkg.Name, version); err != nil {
			return err
		} else if len(projects) > 0 {
			return model.InUse("package "+pkg.Name, "project", projects, "Detach or upgrade it there first.")
		}
		op.Record(packageSubject(pkg.Name), "delete", model.Change{Field: "versions", Before: removed})
		return op.DeletePackage(pkg.Name, version)
	})
}
