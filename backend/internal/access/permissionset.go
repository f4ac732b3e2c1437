package access

import (
	"iter"
	"slices"

	"loadout/internal/model"
)

// permissionSet has a bit for each of model.Permissions, so that it can be part of a map's key.
type permissionSet uint64

const everyPermission = ^permissionSet(0)

func bitOf(permission model.Permission) permissionSet {
	if at := slices.Index(model.Permissions, permission); at >= 0 {
		return 1 << at
	}
	return 0
}

func setOf(permissions []model.Permission) (set permissionSet) {
	for _, permission := range permissions {
		set |= bitOf(permission)
	}
	return set
}

func (s permissionSet) all() iter.Seq[model.Permission] {
	return func(yield func(model.Permission) bool) {
		for i, permission := range model.Permissions {
			if s&(1<<i) != 0 && !yield(permission) {
				return
			}
		}
	}
}
