package store

import (
	"context"
	"database/sql"
	"time"

	"loadout/internal/model"
)

// Replica is a running server, as it last described itself. Nothing but key rotation depends on these, so they take no turn.
type Replica struct {
	ID, Host, KeyID string
	SeenAt          time.Time
}

// Announce notes that this process is serving, and which key it encrypts with.
func (s *Store) Announce(ctx context.Context, id, host string) error {
	return upsert(s.writer.WithContext(ctx), []Replica{{id, host, s.KeyID(), model.Now()}})
}

// Withdraw notes that a replica has stopped. It also forgets those that died long ago.
func (s *Store) Withdraw(ctx context.Context, id string) error {
	return s.writer.WithContext(ctx).Exec("DELETE FROM replicas WHERE id = ? OR seen_at < ?", id, model.Now().Add(-24*time.Hour)).Error
}

// ReplicasOnOtherKeys lists the replicas, of those seen since a time, that encrypt with another key than this process.
func (s *Store) ReplicasOnOtherKeys(ctx context.Context, since time.Time) ([]*Replica, error) {
	return all[Replica](s.read(ctx).Where("key_id <> ? AND seen_at >= ?", s.KeyID(), since))
}

// Pools returns the connection pools by name, for their statistics.
func (s *Store) Pools() map[string]*sql.DB {
	return map[string]*sql.DB{"reader": s.readerPool, "writer": s.writerPool}
}
