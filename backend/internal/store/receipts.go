package store

import (
	"context"
	"time"
)

// receiptLifetime is how long, at least, a repeat of a request is recognized.
const receiptLifetime = 24 * time.Hour

// Receipt says that a request with an idempotency key has made its change.
type Receipt struct {
	ID        string
	RequestID string
	// Reply is sealed. It is nil until the reply has been sent, and for good if that was not kept.
	Reply     []byte
	CreatedAt time.Time
}

// TableName implements schema.Tabler.
func (Receipt) TableName() string { return "receipts" }

// Receipt returns the receipt with an ID, or nil.
func (r Reader) Receipt(ctx context.Context, id string) (*Receipt, error) {
	return first[Receipt](r.query(ctx).Where("id = ?", id))
}

// ClaimReceipt stores a request's receipt with its change. It reports false if another request has it.
func (tx *Tx) ClaimReceipt(id, requestID string) (bool, error) {
	const claim = `INSERT INTO receipts (id, request_id, created_at) VALUES (?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET id = excluded.id WHERE receipts.request_id = excluded.request_id`
	result := tx.db.Exec(claim, id, requestID, tx.Now())
	return result.RowsAffected > 0, tx.wrote("claim a receipt", result)
}

// KeepReply adds its reply to a request's receipt.
func (s *Store) KeepReply(ctx context.Context, receipt Receipt) error {
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		const update = "UPDATE receipts SET reply = ? WHERE id = ? AND request_id = ?"
		return tx.wrote("keep a reply", tx.db.Exec(update, receipt.Reply, receipt.ID, receipt.RequestID))
	})
}

func (p *pruning) receipts() error {
	return p.remove("receipts", "receipts", "id", "created_at < ?", p.tx.Now().Add(-receiptLifetime))
}
