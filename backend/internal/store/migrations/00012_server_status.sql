-- +goose Up

-- How each task last fared with the servers that it has used. A foreign key would make writing this lock the task.
CREATE TABLE server_statuses (
    task_id  TEXT NOT NULL,
    ref      TEXT NOT NULL,
    required BOOLEAN NOT NULL,
    state    TEXT NOT NULL,
    reason   TEXT NOT NULL,
    message  TEXT NOT NULL,
    seen_at  TIMESTAMP NOT NULL,
    PRIMARY KEY (task_id, ref)
);

-- The failures that no success has followed. The project is '' for a test in the catalog, and the user is '' unless
-- a direct server failed on their host.
CREATE TABLE server_failures (
    server      TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    user_id     TEXT NOT NULL,
    project     TEXT NOT NULL,
    reason      TEXT NOT NULL,
    message     TEXT NOT NULL,
    source      TEXT NOT NULL,
    failed_at   TIMESTAMP NOT NULL,
    PRIMARY KEY (server, fingerprint, user_id, project)
);
CREATE INDEX server_failures_by_project ON server_failures (project);
