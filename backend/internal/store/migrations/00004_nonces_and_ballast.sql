-- +goose Up

-- A random number, which tells an entry from one that took its revision after the database went back in time.
ALTER TABLE revisions ADD COLUMN nonce BIGINT NOT NULL DEFAULT 0;

-- What a replica writes to learn whether a full disk has room again.
ALTER TABLE replicas ADD COLUMN ballast BYTEA;
