-- +goose Up

-- A task without a lease has 0 and NULL. One whose lease has lapsed keeps the stored status 'active'.
ALTER TABLE tasks ADD COLUMN lease_seconds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN lease_expires_at TIMESTAMP;
-- The hash of the exchanged token that launched a task with a lease, which the task outlives.
ALTER TABLE tasks ADD COLUMN renewer_hash TEXT NOT NULL DEFAULT '';
CREATE INDEX tasks_by_lease ON tasks (lease_expires_at) WHERE finished_at IS NULL AND lease_expires_at IS NOT NULL;
