-- +goose Up

-- Why the identity provider no longer vouches for a person, or ''.
ALTER TABLE users ADD COLUMN suspension TEXT NOT NULL DEFAULT '';

-- Where each person who has used single sign-on stands with the provider. Their refresh token is in ciphertexts.
CREATE TABLE confirmations (
    user_id         TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    confirmed_at    TIMESTAMP,
    deadline        TIMESTAMP,
    check_at        TIMESTAMP,
    provider_groups TEXT,
    refreshable     BOOLEAN NOT NULL DEFAULT FALSE,
    claim           TEXT NOT NULL DEFAULT '',
    in_doubt        BOOLEAN NOT NULL DEFAULT FALSE,
    failures        INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX confirmations_by_check ON confirmations (check_at) WHERE check_at IS NOT NULL;

-- Those who signed in before are due at once, and their first check gives them a deadline.
INSERT INTO confirmations (user_id, check_at)
SELECT id, updated_at FROM users WHERE id IN (SELECT user_id FROM identities);
