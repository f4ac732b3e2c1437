package store

import (
	"context"

	"loadout/internal/model"
)

type roleRow struct {
	Name        string `gorm:"primaryKey"`
	Description string
	Permissions []model.Permission `gorm:"serializer:json"`
	Stamp       stampColumns       `gorm:"embedded"`
}

func (roleRow) TableName() string { return "roles" }

func (r *roleRow) role() *model.Role {
	spec := model.RoleSpec{Name: r.Name, Description: r.Description, Permissions: r.Permissions}
	return &model.Role{RoleSpec: spec, Stamp: model.Stamp(r.Stamp)}
}

// Roles returns the roles that admins have defined.
func (r Reader) Roles(ctx context.Context) ([]*model.Role, error) {
	rows, err := all[roleRow](r.query(ctx))
	return mapped(rows, (*roleRow).role), err
}

// SaveRole creates or replaces a role, and stamps it.
func (tx *Tx) SaveRole(role *model.Role) error {
	tx.touch(namesTopic)
	return tx.save(&roleRow{role.Name, role.Description, role.Permissions, tx.restamp(&role.Stamp)}, RolesTopic)
}

// DeleteRole removes a role.
func (tx *Tx) DeleteRole(name string) error { return tx.delete(&roleRow{Name: name}, RolesTopic) }
