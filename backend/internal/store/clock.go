package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// now is the present, in SQL, for deciding that something's time is up. That cannot be undone, so it takes the
// earlier of this host's clock and the database's: one that runs ahead destroys nothing.
func (db *database) now() any {
	if db.postgres {
		return gorm.Expr("least(?, now() AT TIME ZONE 'UTC')", model.Now())
	}
	return model.Now()
}

// Now returns the time from which to count retention periods.
func (r Reader) Now(ctx context.Context) (time.Time, error) {
	if !r.store.db.postgres {
		return model.Now(), nil
	}
	times, err := scan[time.Time]("read the database's clock", r.query(ctx).Raw("SELECT ?", r.store.db.now()))
	if err != nil {
		return time.Time{}, err
	}
	return times[0], nil
}
