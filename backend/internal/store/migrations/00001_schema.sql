-- One schema serves SQLite and PostgreSQL. Times are UTC, and lists and documents are JSON text.
-- Where a row may belong to the installation, its project and environment are '' and have no foreign key.

-- +goose Up
CREATE TABLE revisions (
    name     TEXT PRIMARY KEY,
    revision BIGINT NOT NULL
);
CREATE INDEX revisions_by_revision ON revisions (revision);

CREATE TABLE ciphertexts (
    id         TEXT PRIMARY KEY,
    key_id     TEXT NOT NULL,
    ciphertext BYTEA NOT NULL,
    -- A retired version is no secret's current one, and lives only while an active task pins it.
    retired    BOOLEAN NOT NULL
);
CREATE INDEX ciphertexts_retired ON ciphertexts (id) WHERE retired;

-- The running servers, each with the key that it encrypts with.
CREATE TABLE replicas (
    id      TEXT PRIMARY KEY,
    host    TEXT NOT NULL,
    key_id  TEXT NOT NULL,
    seen_at TIMESTAMP NOT NULL
);

CREATE TABLE audit_events (
    id          TEXT PRIMARY KEY,
    time        TIMESTAMP NOT NULL,
    actor       TEXT NOT NULL,
    action      TEXT NOT NULL,
    target      TEXT NOT NULL,
    project     TEXT NOT NULL,
    environment TEXT NOT NULL,
    changes     TEXT,
    request_id  TEXT NOT NULL
);
CREATE INDEX audit_events_by_project ON audit_events (project, id);
CREATE INDEX audit_events_by_actor ON audit_events (actor, id);
CREATE INDEX audit_events_by_action ON audit_events (action, id);

CREATE TABLE users (
    id            TEXT PRIMARY KEY,
    email         TEXT NOT NULL UNIQUE,
    name          TEXT NOT NULL,
    service       BOOLEAN NOT NULL,
    disabled      BOOLEAN NOT NULL,
    password_hash TEXT NOT NULL,
    revision      BIGINT NOT NULL,
    updated_at    TIMESTAMP NOT NULL
);

-- Who a user is to an identity provider.
CREATE TABLE identities (
    issuer  TEXT NOT NULL,
    subject TEXT NOT NULL,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE tokens (
    id          TEXT PRIMARY KEY,
    user_id     TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    name        TEXT NOT NULL,
    session     BOOLEAN NOT NULL,
    hash        TEXT NOT NULL UNIQUE,
    permissions TEXT,
    created_at  TIMESTAMP NOT NULL,
    expires_at  TIMESTAMP NOT NULL
);
CREATE INDEX tokens_by_user ON tokens (user_id, id);

CREATE TABLE teams (
    name            TEXT PRIMARY KEY,
    description     TEXT NOT NULL,
    provider_groups TEXT,
    revision        BIGINT NOT NULL,
    updated_at      TIMESTAMP NOT NULL
);
CREATE UNIQUE INDEX teams_by_name ON teams (lower(name));

CREATE TABLE memberships (
    team       TEXT NOT NULL REFERENCES teams (name) ON DELETE CASCADE,
    user_email TEXT NOT NULL REFERENCES users (email) ON DELETE CASCADE,
    via_group  BOOLEAN NOT NULL,
    PRIMARY KEY (team, user_email, via_group)
);
CREATE INDEX memberships_by_user ON memberships (user_email);

CREATE TABLE roles (
    name        TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    permissions TEXT,
    revision    BIGINT NOT NULL,
    updated_at  TIMESTAMP NOT NULL
);
CREATE UNIQUE INDEX roles_by_name ON roles (lower(name));

CREATE TABLE grants (
    id          TEXT PRIMARY KEY,
    user_email  TEXT NOT NULL,
    team        TEXT NOT NULL,
    role        TEXT NOT NULL,
    project     TEXT NOT NULL,
    environment TEXT NOT NULL,
    revision    BIGINT NOT NULL,
    updated_at  TIMESTAMP NOT NULL,
    UNIQUE (user_email, team, role, project, environment)
);
CREATE INDEX grants_by_team ON grants (team, id);
CREATE INDEX grants_by_project ON grants (project, id);
CREATE INDEX grants_by_role ON grants (role, project);

CREATE TABLE projects (
    name             TEXT PRIMARY KEY,
    description      TEXT NOT NULL,
    allowed_host_env TEXT,
    revision         BIGINT NOT NULL,
    updated_at       TIMESTAMP NOT NULL
);
CREATE UNIQUE INDEX projects_by_name ON projects (lower(name));

CREATE TABLE environments (
    project       TEXT NOT NULL REFERENCES projects (name) ON DELETE CASCADE,
    name          TEXT NOT NULL,
    description   TEXT NOT NULL,
    default_agent TEXT NOT NULL,
    required      TEXT,
    additional    TEXT,
    revision      BIGINT NOT NULL,
    updated_at    TIMESTAMP NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE TABLE servers (
    project     TEXT NOT NULL,
    environment TEXT NOT NULL,
    -- In lower case. The spec has the name as typed.
    name        TEXT NOT NULL,
    spec        TEXT NOT NULL,
    approval    TEXT,
    revision    BIGINT NOT NULL,
    updated_at  TIMESTAMP NOT NULL,
    PRIMARY KEY (project, environment, name)
);

CREATE TABLE secrets (
    project       TEXT NOT NULL,
    environment   TEXT NOT NULL,
    name          TEXT NOT NULL,
    description   TEXT NOT NULL,
    type          TEXT NOT NULL,
    available_for TEXT,
    expose_as     TEXT NOT NULL,
    destinations  TEXT,
    version       INTEGER NOT NULL,
    version_id    TEXT NOT NULL,
    revision      BIGINT NOT NULL,
    updated_at    TIMESTAMP NOT NULL,
    PRIMARY KEY (project, environment, name),
    FOREIGN KEY (project, environment) REFERENCES environments (project, name) ON DELETE CASCADE
);

CREATE TABLE personal_secrets (
    project      TEXT NOT NULL,
    environment  TEXT NOT NULL,
    name         TEXT NOT NULL,
    user_id      TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    destinations TEXT,
    version      INTEGER NOT NULL,
    version_id   TEXT NOT NULL,
    revision     BIGINT NOT NULL,
    updated_at   TIMESTAMP NOT NULL,
    PRIMARY KEY (project, environment, name, user_id),
    FOREIGN KEY (project, environment, name) REFERENCES secrets (project, environment, name) ON DELETE CASCADE
);
CREATE INDEX personal_secrets_by_user ON personal_secrets (user_id);

CREATE TABLE bindings (
    project    TEXT NOT NULL REFERENCES projects (name) ON DELETE CASCADE,
    ref        TEXT NOT NULL,
    enabled    BOOLEAN NOT NULL,
    target     TEXT,
    overlay    TEXT,
    tools      TEXT,
    revision   BIGINT NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    PRIMARY KEY (project, ref)
);

CREATE TABLE package_versions (
    name         TEXT NOT NULL,
    version      TEXT NOT NULL,
    description  TEXT NOT NULL,
    digest       TEXT NOT NULL,
    published_by TEXT NOT NULL,
    published_at TIMESTAMP NOT NULL,
    manifest     TEXT NOT NULL,
    files        TEXT NOT NULL,
    PRIMARY KEY (name, version)
);
CREATE INDEX package_versions_by_name ON package_versions (lower(name));

CREATE TABLE template_approvals (
    package  TEXT NOT NULL,
    name     TEXT NOT NULL,
    digest   TEXT NOT NULL,
    approval TEXT NOT NULL,
    PRIMARY KEY (package, name, digest)
);

CREATE TABLE attachments (
    project        TEXT NOT NULL REFERENCES projects (name) ON DELETE CASCADE,
    name           TEXT NOT NULL,
    version        TEXT NOT NULL,
    disabled_flows TEXT,
    revision       BIGINT NOT NULL,
    updated_at     TIMESTAMP NOT NULL,
    PRIMARY KEY (project, name),
    FOREIGN KEY (name, version) REFERENCES package_versions (name, version)
);
CREATE INDEX attachments_by_package ON attachments (name, version);

CREATE TABLE profiles (
    name        TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    agent       TEXT NOT NULL,
    required    TEXT,
    additional  TEXT,
    revision    BIGINT NOT NULL,
    updated_at  TIMESTAMP NOT NULL
);

CREATE TABLE profile_attachments (
    project    TEXT NOT NULL REFERENCES projects (name) ON DELETE CASCADE,
    name       TEXT NOT NULL REFERENCES profiles (name),
    revision   BIGINT NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE TABLE test_results (
    project     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    result      TEXT NOT NULL,
    tested_at   TIMESTAMP NOT NULL,
    PRIMARY KEY (project, fingerprint)
);

CREATE TABLE tool_definitions (
    digest     TEXT PRIMARY KEY,
    definition TEXT NOT NULL,
    -- When a connection test or the gateway last met it.
    met_at     TIMESTAMP NOT NULL
);

CREATE TABLE tool_drifts (
    fingerprint   TEXT NOT NULL,
    tool          TEXT NOT NULL,
    pinned_digest TEXT NOT NULL,
    server_key    TEXT NOT NULL,
    seen_digest   TEXT NOT NULL,
    seen_at       TIMESTAMP NOT NULL,
    PRIMARY KEY (fingerprint, tool, pinned_digest, server_key)
);
CREATE INDEX tool_drifts_by_server ON tool_drifts (server_key);

CREATE TABLE snapshots (
    digest   TEXT PRIMARY KEY,
    document TEXT NOT NULL
);

-- The servers and secret versions in each snapshot, by lower-case name.
CREATE TABLE snapshot_uses (
    digest     TEXT NOT NULL REFERENCES snapshots (digest) ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL,
    version_id TEXT NOT NULL,
    PRIMARY KEY (digest, kind, name)
);
CREATE INDEX snapshot_uses_by_name ON snapshot_uses (kind, name, digest);
CREATE INDEX snapshot_uses_by_version ON snapshot_uses (version_id, digest) WHERE version_id <> '';

-- Tasks outlive their users and projects, so they refer to neither by key.
CREATE TABLE tasks (
    id              TEXT PRIMARY KEY,
    status          TEXT NOT NULL,
    project         TEXT NOT NULL,
    environment     TEXT NOT NULL,
    agent           TEXT NOT NULL,
    label           TEXT NOT NULL,
    user_email      TEXT NOT NULL,
    user_id         TEXT NOT NULL,
    launched_by     TEXT NOT NULL,
    launched_by_id  TEXT NOT NULL,
    snapshot_digest TEXT NOT NULL,
    created_at      TIMESTAMP NOT NULL,
    expires_at      TIMESTAMP NOT NULL,
    finished_at     TIMESTAMP,
    token_hash      TEXT NOT NULL,
    idempotency_key TEXT NOT NULL,
    request_digest  TEXT NOT NULL
);
CREATE INDEX tasks_by_project ON tasks (project, id);
CREATE INDEX tasks_by_user ON tasks (user_email, id);
CREATE INDEX tasks_by_launcher ON tasks (launched_by, id) WHERE launched_by <> user_email;
CREATE INDEX tasks_by_snapshot ON tasks (snapshot_digest, status, id);
CREATE INDEX tasks_by_status ON tasks (status, id);
CREATE INDEX tasks_by_finish ON tasks (finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX tasks_by_expiry ON tasks (expires_at) WHERE finished_at IS NULL;
CREATE UNIQUE INDEX tasks_by_idempotency_key ON tasks (idempotency_key) WHERE idempotency_key <> '';

-- The further tokens that repeats of an idempotent launch were given.
CREATE TABLE task_tokens (
    task_id TEXT NOT NULL REFERENCES tasks (id) ON DELETE CASCADE,
    hash    TEXT NOT NULL,
    PRIMARY KEY (task_id, hash)
);

-- One row holds the calls that a task made between two flushes of the call log.
CREATE TABLE call_batches (
    task_id TEXT NOT NULL,
    id      TEXT NOT NULL,
    calls   TEXT NOT NULL,
    PRIMARY KEY (task_id, id)
);

CREATE TABLE call_totals (
    server_key  TEXT NOT NULL,
    -- Minutes since the Unix epoch.
    minute      BIGINT NOT NULL,
    calls       BIGINT NOT NULL,
    errors      BIGINT NOT NULL,
    duration_ms DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (server_key, minute)
);
CREATE INDEX call_totals_by_minute ON call_totals (minute);
