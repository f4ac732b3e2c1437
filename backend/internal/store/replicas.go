package store

import (
	"context"
	"database/sql"
	"time"
)

// Replica is a running server, as it last described itself. Nothing but key rotation depends on these.
type Replica struct {
	ID, Host, KeyID string
	SeenAt          time.Time
}

type replicaRow Replica

func (replicaRow) TableName() string { return "replicas" }

// Announce notes that this process is serving, and which key it encrypts with.
func (s *Store) Announce(ctx context.Context, id, host string) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error { return upsert(tx, replicaRow{id, host, s.KeyID(), tx.Now()}) })
}

// Withdraw notes that a replica has stopped. It also forgets those that died long ago.
func (s *Store) Withdraw(ctx context.Context, id string) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		args := map[string]any{"id": id, "longAgo": tx.Now().Add(-24 * time.Hour)}
		return tx.exec("withdraw a replica", args, "DELETE FROM replicas WHERE id = @id OR seen_at < @longAgo")
	})
}

// ReplicasOnOtherKeys lists the replicas, of those seen since a time, that encrypt with another key.
func (s *Store) ReplicasOnOtherKeys(ctx context.Context, since time.Time) ([]Replica, error) {
	rows, err := all[replicaRow](s.query(ctx).Where("key_id <> ? AND seen_at >= ?", s.KeyID(), since))
	return mapped(rows, func(row *replicaRow) Replica { return Replica(*row) }), err
}

// Pools returns the connection pools by name, for their statistics.
func (s *Store) Pools() map[string]*sql.DB {
	return map[string]*sql.DB{"reader": s.db.readerPool, "writer": s.db.writerPool}
}
