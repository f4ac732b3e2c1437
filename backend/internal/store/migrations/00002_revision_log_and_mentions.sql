-- +goose Up

-- The revision log has one entry for each commit that caches must hear of, with its topics as a JSON list.
-- It goes on from the newest revision so far, which keeps stamps rising. Replicas of schema 1 cannot read it, and so
-- stop serving instead of going stale.
ALTER TABLE revisions RENAME TO topic_revisions;
CREATE TABLE revisions (
    revision BIGINT NOT NULL,
    topics   TEXT NOT NULL,
    CONSTRAINT revision_log_pkey PRIMARY KEY (revision)
);
INSERT INTO revisions SELECT coalesce(max(revision), 0), '[]' FROM topic_revisions;
DROP TABLE topic_revisions;

-- The names of refs and servers, in lower case, that each environment, binding, profile and package version holds.
-- A column that does not apply to the kind is ''. Migration 3, in Go, fills it.
CREATE TABLE mentions (
    project   TEXT NOT NULL,
    kind      TEXT NOT NULL,
    name      TEXT NOT NULL,
    version   TEXT NOT NULL,
    mentioned TEXT NOT NULL,
    PRIMARY KEY (project, kind, name, version, mentioned)
);
CREATE INDEX mentions_by_mentioned ON mentions (mentioned, kind);
