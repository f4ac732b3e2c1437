package access

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"loadout/internal/keyring"
	"loadout/internal/model"
	"loadout/internal/store"
)

// ErrAlreadyDone answers the repeat of a change whose first reply is not at hand.
var ErrAlreadyDone = model.Errorf(model.KindConflict, "already_done",
	"This went through the first time, though its reply was lost. Nothing was done twice.")

// Idempotency makes a change happen once, however often its request is sent.
// A reply may hold a new token, so it is sealed with a key that only the request's sender can derive.
type Idempotency struct {
	receipt string
	key     *keyring.Keyring
	// claimed says that the request has gone as far as to make a change.
	claimed bool
}

// NewIdempotency identifies a request by its credential's secret, its idempotency key, and what it asks.
func NewIdempotency(credential, key, target string, body []byte) (*Idempotency, error) {
	mac := hmac.New(sha256.New, []byte(credential))
	_, _ = fmt.Fprintf(mac, "%q %q ", key, target) // Writing to a hash never fails.
	mac.Write(body)
	secret := base64.StdEncoding.EncodeToString(mac.Sum(nil))
	ring, err := keyring.Parse(secret)
	return &Idempotency{receipt: model.DigestOf(secret), key: ring}, err
}

// claim refuses a change that an earlier request has made.
func (r Request) claim(tx *store.Tx) error {
	if r.Idempotency == nil {
		return nil
	}
	claimed, err := tx.ClaimReceipt(r.Idempotency.receipt, r.ID)
	if err == nil && !claimed {
		return ErrAlreadyDone
	}
	r.Idempotency.claimed = true
	return err
}

// KeepReply stores the reply to a request with an idempotency key, for its repeats.
func (s *Service) KeepReply(ctx context.Context, request Request, reply string) error {
	once := request.Idempotency
	if !once.claimed {
		return nil // It changed nothing, so a repeat is answered afresh.
	}
	sealed := once.key.Seal(once.receipt, reply)
	return s.store.KeepReply(ctx, store.Receipt{ID: once.receipt, RequestID: request.ID, Reply: sealed.Ciphertext})
}

// EarlierReply returns the reply that a request got when it was first sent, or "" if it has made no change before.
func (s *Service) EarlierReply(ctx context.Context, request Request) (string, error) {
	once := request.Idempotency
	receipt, err := s.store.Receipt(ctx, once.receipt)
	switch {
	case err != nil || receipt == nil || receipt.RequestID == request.ID:
		return "", err
	case len(receipt.Reply) == 0:
		return "", ErrAlreadyDone
	}
	return once.key.Open(once.receipt, keyring.Sealed{KeyID: once.key.PrimaryID(), Ciphertext: receipt.Reply})
}
