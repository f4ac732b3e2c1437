-- +goose Up

ALTER TABLE audit_events ADD COLUMN owner TEXT NOT NULL DEFAULT '';

-- A target can be a URL, which may be longer than an entry of PostgreSQL's indexes.
CREATE INDEX audit_events_by_target ON audit_events (lower(substr(target, 1, 200)), id);
