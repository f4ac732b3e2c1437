-- +goose Up

-- What committed changes have left to be done to tasks and events. One of the last two columns holds JSON.
CREATE TABLE sweeps (
    id         TEXT PRIMARY KEY,
    actor      TEXT NOT NULL,
    request_id TEXT NOT NULL,
    revoke     TEXT,
    deleted    TEXT
);

-- Under schema 1 a task stayed active when its user lost their grant, and a new grant would have brought it back.
INSERT INTO sweeps (id, actor, request_id, revoke)
SELECT '0', 'system', '', '{"In": {"Everywhere": true}, "Unauthorized": true}'
WHERE EXISTS (SELECT 1 FROM tasks WHERE status = 'active');
