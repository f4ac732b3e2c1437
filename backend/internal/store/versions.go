package store

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"loadout/internal/credential"
	"loadout/internal/model"
)

// ReplaceVersion stores a secret's value, retires the version before it, and returns the ID of the new one.
func (tx *Tx) ReplaceVersion(previousID, value string) (string, error) {
	if err := tx.RetireVersion(previousID); err != nil {
		return "", err
	}
	id := NewID()
	return id, tx.seal(id, value)
}

// AddVersions stores the first values of new secrets, and gives each secret the ID of its version.
func (tx *Tx) AddVersions(values map[*model.Secret]string) error {
	if err := tx.configure(); err != nil {
		return err
	}
	rows := make([]ciphertext, 0, len(values))
	for secret, value := range values {
		secret.VersionID = NewID()
		rows = append(rows, tx.sealed(secret.VersionID, value))
	}
	return insert(tx, rows)
}

// RetireVersion lets a version be destroyed once no active task pins it. An empty ID does nothing.
func (tx *Tx) RetireVersion(id string) error { return tx.retire("id = ?", id) }

// retireSecrets retires the shared and personal values of the secrets that a condition selects.
func (tx *Tx) retireSecrets(condition string, args ...any) error {
	for _, table := range []string{"secrets", "personal_secrets"} {
		if err := tx.retire("id IN (SELECT version_id FROM "+table+" WHERE "+condition+")", args...); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) retire(condition string, args ...any) error {
	if err := tx.configure(); err != nil {
		return err
	}
	statement := "UPDATE ciphertexts SET retired = true WHERE " + condition + " RETURNING id"
	ids, err := tx.returning("retire secret versions", statement, args...)
	tx.retiredVersions = append(tx.retiredVersions, ids...)
	return err
}

// destroyReleasedVersions destroys the versions that the transaction retired, or whose tasks it finished, provided that
// they are retired and no active task pins them. No task can come to pin a version whose retirement has committed.
func (tx *Tx) destroyReleasedVersions() {
	destroy := func(candidates string, keys []string) {
		for chunk := range slices.Chunk(model.SortedSet(keys), idsPerStatement) {
			tx.queue("destroy secret versions", tx.build().Raw(`
				DELETE FROM ciphertexts WHERE retired AND `+candidates+` AND NOT EXISTS (
					SELECT 1 FROM snapshot_uses u CROSS JOIN tasks t
					WHERE u.version_id = ciphertexts.id AND u.version_id <> ''
						AND t.snapshot_digest = u.digest AND t.status = 'active')`, chunk), nil)
		}
	}
	var digests []string
	for task := range tx.finished {
		digests = append(digests, task.SnapshotDigest)
	}
	destroy("id IN ?", tx.retiredVersions)
	destroy("id IN (SELECT version_id FROM snapshot_uses WHERE digest IN ?)", digests)
}

// DestroyedVersions returns those of some IDs that no version has any more.
func (r Reader) DestroyedVersions(ctx context.Context, ids []string) ([]string, error) {
	return absent(r.query(ctx).Table("ciphertexts"), ids)
}

// SecretValues decrypts pinned versions, by their IDs. One that is gone or corrupt is left out.
func (r Reader) SecretValues(ctx context.Context, pins []model.SecretPin) (map[string]string, error) {
	if len(pins) == 0 {
		return nil, nil
	}
	ids := mapped(pins, func(pin model.SecretPin) string { return pin.VersionID })
	return r.store.decrypt(r.query(ctx).Where("id IN ?", ids))
}

// readFacts describes the values of some versions, by ID. It decrypts a few at a time, to bound their memory.
func (s *Store) readFacts(db *gorm.DB, ids []string) (map[string]model.ValueFacts, error) {
	const valuesPerQuery = 32
	byID := make(map[string]model.ValueFacts, len(ids))
	for some := range slices.Chunk(ids, valuesPerQuery) {
		values, err := s.decrypt(db.Where("id IN ?", some))
		if err != nil {
			return nil, err
		}
		for id, value := range values {
			facts := credential.FactsOf(value)
			facts.Bytes = model.QuotedLen(value)
			byID[id] = facts
		}
	}
	return byID, nil
}
