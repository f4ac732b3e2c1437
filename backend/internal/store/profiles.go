package store

import (
	"context"

	"loadout/internal/model"
)

type profileRow struct {
	Name        string `gorm:"primaryKey"`
	Description string
	Agent       model.Agent
	Refs        refColumns   `gorm:"embedded"`
	Stamp       stampColumns `gorm:"embedded"`
}

func (profileRow) TableName() string { return "profiles" }

func (r *profileRow) profile() *model.Profile {
	spec := model.ProfileSpec{Name: r.Name, Description: r.Description, Agent: r.Agent, Refs: model.Refs(r.Refs)}
	return &model.Profile{ProfileSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// SaveProfile creates or replaces an agent profile, and stamps it.
func (tx *Tx) SaveProfile(p *model.Profile) error {
	row := &profileRow{p.Name, p.Description, p.Agent, refColumns(p.Refs), tx.restamp(&p.Stamp)}
	if err := tx.save(row, platformTopic); err != nil {
		return err
	}
	return tx.setMentions(mentionRow{Kind: model.FromProfile, Name: p.Name}, refNames(p.Refs)...)
}

// DeleteProfile removes an agent profile that no project has attached.
func (tx *Tx) DeleteProfile(name string) error {
	if err := tx.delete(&profileRow{Name: name}, platformTopic); err != nil {
		return err
	}
	return tx.setMentions(mentionRow{Kind: model.FromProfile, Name: name})
}

type profileAttachmentRow struct {
	Project string       `gorm:"primaryKey"`
	Name    string       `gorm:"primaryKey"`
	Stamp   stampColumns `gorm:"embedded"`
}

func (profileAttachmentRow) TableName() string { return "profile_attachments" }

// ProjectsWithProfile lists the projects that have an agent profile attached.
func (r Reader) ProjectsWithProfile(ctx context.Context, name string) ([]string, error) {
	query := r.query(ctx).Raw("SELECT project FROM profile_attachments WHERE name = ? ORDER BY project", name)
	return scan[string]("find the projects with a profile", query)
}

// AttachProfile stores a project's use of an agent profile, and stamps it.
func (tx *Tx) AttachProfile(project string, attached *model.ProfileAttachment) error {
	return tx.save(&profileAttachmentRow{project, attached.Name, tx.restamp(&attached.Stamp)}, projectTopic(project))
}

// DetachProfile undoes AttachProfile.
func (tx *Tx) DetachProfile(project, name string) error {
	return tx.delete(&profileAttachmentRow{Project: project, Name: name}, projectTopic(project))
}
