package store

import "loadout/internal/model"

type bindingRow struct {
	Project string `gorm:"primaryKey"`
	Ref     string `gorm:"primaryKey"`
	Enabled bool
	Target  *model.Target    `gorm:"serializer:json"`
	Overlay *model.Overlay   `gorm:"serializer:json"`
	Tools   []model.ToolRule `gorm:"serializer:json"`
	Stamp   stampColumns     `gorm:"embedded"`
}

func (bindingRow) TableName() string { return "bindings" }

func (r *bindingRow) binding() *model.Binding {
	spec := model.BindingSpec{Enabled: &r.Enabled, Target: r.Target, Overlay: r.Overlay, Tools: r.Tools}
	return &model.Binding{Project: r.Project, Ref: r.Ref, BindingSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

func mentionsOfBinding(binding *model.Binding) mentionRow {
	return mentionRow{Project: binding.Project, Kind: model.FromBinding, Name: binding.Ref}
}

// SaveBinding creates or replaces a binding, and stamps it.
func (tx *Tx) SaveBinding(b *model.Binding) error {
	row := &bindingRow{b.Project, b.Ref, b.IsEnabled(), b.Target, b.Overlay, b.Tools, tx.restamp(&b.Stamp)}
	if err := tx.save(row, projectTopic(b.Project)); err != nil {
		return err
	}
	if b.Target == nil {
		return tx.setMentions(mentionsOfBinding(b))
	}
	return tx.setMentions(mentionsOfBinding(b), b.Target.Name)
}

// DeleteBinding removes a binding.
func (tx *Tx) DeleteBinding(b *model.Binding) error {
	if err := tx.delete(&bindingRow{Project: b.Project, Ref: b.Ref}, projectTopic(b.Project)); err != nil {
		return err
	}
	return tx.setMentions(mentionsOfBinding(b))
}
