package store

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// HealthKey says whose health an attempt to reach a server bears on.
type HealthKey struct {
	// Server is the server's name.
	Server      string `gorm:"primaryKey"`
	Fingerprint string `gorm:"primaryKey"`
	// UserID is set if the attempt was made from that user's own host.
	UserID  string `gorm:"primaryKey"`
	Project string `gorm:"primaryKey"`
}

type failureRow struct {
	HealthKey
	model.Health
}

func (failureRow) TableName() string { return "server_failures" }

// Health returns the failures that count in a project or, with none, in the catalog.
func (r Reader) Health(ctx context.Context, project string) (health resolve.Health, err error) {
	if health.Platform, err = r.failures(ctx, ""); err == nil && project != "" {
		health.Project, err = r.failures(ctx, project)
	}
	return health, err
}

func (r Reader) failures(ctx context.Context, project string) (resolve.Failures, error) {
	load := func(ctx context.Context, r Reader) (resolve.Failures, error) {
		rows, err := all[failureRow](r.query(ctx).Where("project = ?", project))
		failures := resolve.Failures{}
		for _, row := range rows {
			failure := resolve.Failure{Fingerprint: row.Fingerprint, UserID: row.UserID, Health: row.Health}
			failures[row.Server] = append(failures[row.Server], failure)
		}
		return failures, err
	}
	return r.store.health.Get(ctx, r, project, load, healthTopic(project))
}

// SaveFailure keeps a failure, unless it has a newer one. The key's project must have been locked.
func (tx *Tx) SaveFailure(key HealthKey, health model.Health) error {
	tx.touch(healthTopic(key.Project))
	ifNewer := clause.Where{Exprs: []clause.Expression{gorm.Expr("server_failures.failed_at <= excluded.failed_at")}}
	return insert(tx, []failureRow{{key, health}}, clause.OnConflict{UpdateAll: true, Where: ifNewer})
}

// ClearFailures forgets the failures that a success at some time disproves: those of any project, but not those
// on other users' hosts.
func (tx *Tx) ClearFailures(key HealthKey, at time.Time) error {
	projects, err := tx.returning("clear a server's failures", `DELETE FROM server_failures
		WHERE server = ? AND fingerprint = ? AND user_id IN ('', ?) AND failed_at <= ? RETURNING project`,
		key.Server, key.Fingerprint, key.UserID, at)
	tx.touch(mapped(projects, healthTopic)...)
	return err
}

// isFailing reports, from memory, whether a success has anything to clear.
func (r Reader) isFailing(ctx context.Context, key HealthKey) (bool, error) {
	health, err := r.Health(ctx, key.Project)
	matches := func(failure resolve.Failure) bool {
		return failure.Fingerprint == key.Fingerprint && (failure.UserID == "" || failure.UserID == key.UserID)
	}
	return health.Latest(key.Server, matches) != nil, err
}
