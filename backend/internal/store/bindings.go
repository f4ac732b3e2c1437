package store

import (
	"slices"

	"loadout/internal/model"
)

type bindingRow struct {
	Project     string `gorm:"primaryKey"`
	Ref         string `gorm:"primaryKey"`
	Enabled     bool
	Target      *model.Target    `gorm:"serializer:json"`
	Overlay     *model.Overlay   `gorm:"serializer:json"`
	Tools       []model.ToolRule `gorm:"serializer:json"`
	DeniedTools []string         `gorm:"serializer:json"`
	Stamp       stampColumns     `gorm:"embedded"`
}

func (bindingRow) TableName() string { return "bindings" }

func (r *bindingRow) binding() *model.Binding {
	spec := model.BindingSpec{
		Enabled: &r.Enabled, Target: r.Target, Overlay: r.Overlay, Tools: r.Tools, DeniedTools: r.DeniedTools,
	}
	return &model.Binding{Project: r.Project, Ref: r.Ref, BindingSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// SaveBindings creates or replaces bindings of a project, and stamps them.
func (tx *Tx) SaveBindings(project string, bindings []*model.Binding) error {
	for some := range slices.Chunk(bindings, rowsPerInsert) {
		var (
			rows     []bindingRow
			mentions []mentionRow
		)
		for _, b := range some {
			rows = append(rows, bindingRow{
				project, b.Ref, b.IsEnabled(), b.Target, b.Overlay, b.Tools, b.DeniedTools, tx.restamp(&b.Stamp),
			})
			if b.Target != nil {
				mentions = append(mentions, mentionRow{
					Project: project, Kind: model.FromBinding, Name: b.Ref, Mentioned: model.Fold(b.Target.Name),
				})
			}
		}
		if err := saveAll(tx, rows, projectTopic(project)); err != nil {
			return err
		}
		if err := tx.exec("delete mentions", bindingKeys(project, some), deleteBindingMentions); err != nil {
			return err
		}
		if err := insert(tx, mentions); err != nil {
			return err
		}
	}
	return nil
}

// DeleteBindings removes bindings of a project.
func (tx *Tx) DeleteBindings(project string, bindings []*model.Binding) error {
	if err := tx.configure(projectTopic(project)); err != nil {
		return err
	}
	for some := range slices.Chunk(bindings, rowsPerInsert) {
		err := tx.exec("delete bindings", bindingKeys(project, some),
			"DELETE FROM bindings WHERE project = @project AND ref IN @refs", deleteBindingMentions)
		if err != nil {
			return err
		}
	}
	return nil
}

const deleteBindingMentions = "DELETE FROM mentions WHERE project = @project AND kind = @kind AND name IN @refs"

func bindingKeys(project string, bindings []*model.Binding) map[string]any {
	refs := mapped(bindings, func(b *model.Binding) string { return b.Ref })
	return map[string]any{"project": project, "kind": model.FromBinding, "refs": refs}
}
