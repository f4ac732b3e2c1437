package store

import (
	"context"
	"errors"
	"time"

	"loadout/internal/keyring"
	"loadout/internal/model"
)

// Generation is one set of a connection's tokens, and the claim on their refresh.
type Generation struct {
	// ID changes with each sign-in and each refresh.
	ID         string
	Connection *model.OAuthConnection
	// Claim is empty unless a replica has begun a refresh and not ended it. One that is past ClaimUntil has lapsed.
	Claim      string
	ClaimUntil time.Time
}

func (r *connectionRow) generation() *Generation {
	if r == nil {
		return nil
	}
	generation := &Generation{ID: r.Generation, Connection: r.connection(), Claim: r.Claim}
	if r.ClaimUntil != nil {
		generation.ClaimUntil = *r.ClaimUntil
	}
	return generation
}

// Generation returns a connection's present one, or nil.
func (r Reader) Generation(ctx context.Context, connectionID string) (*Generation, error) {
	row, err := first[connectionRow](r.query(ctx).Where("id = ?", connectionID))
	return row.generation(), err
}

// LockGeneration is Generation for a transaction, and keeps others from the connection until that ends.
func (tx *Tx) LockGeneration(connectionID string) (*Generation, error) {
	row, err := first[connectionRow](tx.locking(forUpdate).Where("id = ?", connectionID))
	return row.generation(), err
}

// ConnectionTokens is Generation with its tokens, which are empty if they are damaged.
func (r Reader) ConnectionTokens(ctx context.Context, connectionID string) (*Generation, string, error) {
	type joined struct {
		Row    connectionRow  `gorm:"embedded"`
		Tokens keyring.Sealed `gorm:"embedded"`
	}
	// One statement sees both at one moment.
	rows, err := scan[joined]("read a connection's tokens", r.query(ctx).Raw(
		"SELECT c.*, t.key_id, t.ciphertext FROM connections c JOIN ciphertexts t ON t.id = ? WHERE c.id = ?",
		tokensID(connectionID), connectionID))
	if len(rows) == 0 {
		return nil, "", err
	}
	tokens, err := r.store.keys.open(&ciphertext{ID: tokensID(connectionID), Sealed: rows[0].Tokens})
	if errors.Is(err, keyring.ErrUnknownKey) {
		return nil, "", errUnknownKey(rows[0].Tokens.KeyID) // The fault is this replica's, and must end no connection.
	}
	return rows[0].Row.generation(), tokens, nil
}

// SwapClaim gives a generation the claim to, or none, provided that it is still the connection's and has the claim
// from. It takes, prolongs and ends a claim alike, and holds no lock afterwards.
func (s *Store) SwapClaim(ctx context.Context, of *Generation, from, to string, length time.Duration) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		swapped := tx.db.Model(&connectionRow{}).
			Where("id = ? AND generation = ? AND claim = ?", of.Connection.ID, of.ID, from).
			Updates(map[string]any{"claim": to, "claim_until": tx.Now().Add(length)})
		if err := tx.wrote("change a refresh's claim", swapped); err != nil || swapped.RowsAffected > 0 {
			return err
		}
		return ErrOvertaken
	})
}

// ErrStatusChanges says that a refresh is not routine, since it would bring an expired connection back.
var ErrStatusChanges = errors.New("the connection has expired meanwhile")

// SaveRefresh stores the tokens that follow a generation, unless others have. It does so whoever has the claim by now,
// since the provider may honour no others. describe may change what is shown of the connection.
func (s *Store) SaveRefresh(
	ctx context.Context, of *Generation, tokens string, describe func(*model.OAuthConnection),
) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		current, err := tx.LockGeneration(of.Connection.ID)
		switch {
		case err != nil:
			return err
		case current == nil || current.ID != of.ID:
			return ErrOvertaken
		case current.Connection.Status == model.ConnectionExpired:
			return ErrStatusChanges
		}
		described := *current.Connection
		if describe(&described); !model.Same(&described, current.Connection) {
			return tx.SaveConnection(&described, tokens)
		}
		return tx.saveTokens(&described, tokens)
	})
}

// OverdueConnections returns a few of those that cannot be renewed and whose time is up, but that do not say so yet.
func (r Reader) OverdueConnections(ctx context.Context) ([]*Generation, error) {
	const few = 100
	rows, err := all[connectionRow](r.query(ctx).Where("expires_at <= ?", model.Now()).Limit(few))
	return mapped(rows, (*connectionRow).generation), err
}
