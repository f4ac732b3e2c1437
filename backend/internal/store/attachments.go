package store

import (
	"context"

	"loadout/internal/model"
)

type attachmentRow struct {
	Project       string `gorm:"primaryKey"`
	Name          string `gorm:"primaryKey"`
	Version       string
	DisabledFlows []string     `gorm:"serializer:json"`
	Stamp         stampColumns `gorm:"embedded"`
}

func (attachmentRow) TableName() string { return "attachments" }

func (r *attachmentRow) attachment() model.Attachment {
	spec := model.AttachmentSpec{Version: r.Version, DisabledFlows: r.DisabledFlows}
	return model.Attachment{Name: r.Name, AttachmentSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// ProjectsWithPackage lists the projects that have a package attached, in the given version or, with none, in any.
func (r Reader) ProjectsWithPackage(ctx context.Context, name, version string) ([]string, error) {
	query := whereSet(r.query(ctx).Model(&attachmentRow{}).Where("name = ?", name), "version", version)
	return scan[string]("find the projects with a package", query.Select("project").Order("project"))
}

// AttachPackage creates or replaces a project's use of a package, and stamps it.
func (tx *Tx) AttachPackage(project string, a *model.Attachment) error {
	row := &attachmentRow{project, a.Name, a.Version, a.DisabledFlows, tx.restamp(&a.Stamp)}
	return tx.save(row, projectTopic(project))
}

// DetachPackage undoes AttachPackage.
func (tx *Tx) DetachPackage(project, name string) error {
	return tx.delete(&attachmentRow{Project: project, Name: name}, projectTopic(project))
}
