-- +goose Up

-- The changes that were sent with an idempotency key. Only a repeat of the request can open its reply.
CREATE TABLE receipts (
    id         TEXT PRIMARY KEY,
    request_id TEXT NOT NULL,
    reply      BYTEA,
    created_at TIMESTAMP NOT NULL
);
