package store

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"

	"gorm.io/gorm"

	"loadout/internal/keyring"
)

// ciphertext is a row of the one table that holds anything encrypted.
type ciphertext struct {
	ID string
	keyring.Sealed
	Retired bool
}

func (ciphertext) TableName() string { return "ciphertexts" }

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
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		tx.lock(configurationLock) // A Configuration transaction would wait for sweeps, which need an open store.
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
	return insert(tx, []ciphertext{tx.sealed(id, plaintext)})
}

func (tx *Tx) sealed(id, plaintext string) ciphertext {
	row := ciphertext{ID: id}
	row.Sealed = tx.store.keys.current.Load().Seal(row.place(), plaintext)
	return row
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
