package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"

	"gorm.io/gorm"

	"loadout/internal/keyring"
	"loadout/internal/model"
)

// ciphertext is a row of the one table that holds anything encrypted.
type ciphertext struct {
	ID string
	keyring.Sealed
	Retired bool
}

// place ties a ciphertext to its row.
func (c *ciphertext) place() string { return "ciphertexts/" + c.ID }

// seedID is the row of the installation's own random secret. As it exists from the first start,
// it also gives away a replica that has another key before that replica writes anything.
const seedID = "seed"

// Derive returns a secret for one purpose that is the same on every replica and known to nobody else.
func (s *Store) Derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(s.seed))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

// unlock gets the keys and makes sure that they open everything stored.
func (s *Store) unlock(ctx context.Context, keys func(fresh bool) (*keyring.Keyring, error)) error {
	return s.Write(ctx, func(tx *Tx) error {
		s.keys.load = keys
		if err := s.keys.reload(tx.db); err != nil {
			return err
		}
		values, err := s.decrypt(tx.db.Where("id = ?", seedID))
		if s.seed = values[seedID]; err != nil || s.seed != "" {
			return err
		}
		s.seed = rand.Text()
		return tx.seal(seedID, s.seed)
	})
}

func (tx *Tx) seal(id, plaintext string) error {
	row := ciphertext{ID: id}
	row.Sealed = tx.store.keys.current.Load().Seal(row.place(), plaintext)
	return upsert(tx.db, []ciphertext{row})
}

// ReplaceVersion stores a secret's value, retires the version before it, and returns the ID of the new one.
func (tx *Tx) ReplaceVersion(previousID, value string) (string, error) {
	if err := tx.RetireVersion(previousID); err != nil {
		return "", err
	}
	id := NewID()
	return id, tx.seal(id, value)
}

// RetireVersion lets a version be destroyed once no active task pins it. An empty ID does nothing.
func (tx *Tx) RetireVersion(id string) error { return tx.retire("id = ?", id) }

func (tx *Tx) retire(condition string, args ...any) error {
	if err := tx.db.Model(&ciphertext{}).Where(condition, args...).Update("retired", true).Error; err != nil {
		return err
	}
	return tx.destroyUnused(condition, args...)
}

// retireSecrets retires the shared and personal values of the secrets that a condition selects.
func (tx *Tx) retireSecrets(condition string, args ...any) error {
	for _, table := range []string{"secrets", "personal_secrets"} {
		if err := tx.retire("id IN (SELECT version_id FROM "+table+" WHERE "+condition+")", args...); err != nil {
			return err
		}
	}
	return nil
}

// destroyUnused destroys those of the versions that a condition selects which are retired and which no active task pins.
func (tx *Tx) destroyUnused(condition string, args ...any) error {
	return tx.db.Exec(`DELETE FROM ciphertexts WHERE `+condition+` AND retired AND NOT EXISTS (
		SELECT 1 FROM snapshot_uses u CROSS JOIN tasks t
		WHERE u.version_id = ciphertexts.id AND u.version_id <> '' AND t.snapshot_digest = u.digest AND t.status = 'active')`, args...).Error
}

// DeleteSecret removes a secret with everyone's personal values. Pinned versions outlive it.
func (tx *Tx) DeleteSecret(secret *model.Secret) error {
	if err := tx.retireSecrets("project = ? AND environment = ? AND name = ?", secret.Project, secret.Environment, secret.Name); err != nil {
		return err
	}
	return tx.Delete(secret)
}

// SecretValues decrypts pinned versions, by their IDs. One that is gone or corrupt is left out.
func (s *Store) SecretValues(ctx context.Context, pins []model.SecretPin) (map[string]string, error) {
	if len(pins) == 0 {
		return nil, nil
	}
	versionIDs := make([]string, len(pins))
	for i, pin := range pins {
		versionIDs[i] = pin.VersionID
	}
	return s.decrypt(s.read(ctx).Where("id IN ?", versionIDs))
}

func (s *Store) decrypt(query *gorm.DB) (map[string]string, error) {
	rows, err := all[ciphertext](query)
	values := make(map[string]string, len(rows))
	for _, row := range rows {
		if value, err := s.keys.open(row); err == nil {
			values[row.ID] = value
		}
	}
	return values, err
}
