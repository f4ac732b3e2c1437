package store

import (
	"context"
	"fmt"
)

type upgradeRow struct {
	Name string `gorm:"primaryKey"`
}

func (upgradeRow) TableName() string { return "pending_upgrades" }

// UpgradeOnce runs a step if a migration has asked for it by name. The step must bear repeating, since replicas that
// start together all run it, and so does the next start after a crash.
func (s *Store) UpgradeOnce(ctx context.Context, name string, step func() error) error {
	if pending, err := exists[upgradeRow](s.query(ctx).Where("name = ?", name)); !pending {
		return err
	}
	if err := step(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		return tx.wrote("finish an upgrade", tx.db.Delete(&upgradeRow{name}))
	})
}
