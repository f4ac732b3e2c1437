-- +goose Up

-- A query must repeat an index's expression and its condition word for word. The conditions leave out what nearly
-- every task writes, so that finding the rest does not go through it.
CREATE INDEX audit_events_by_noun ON audit_events (rtrim(action, 'abcdefghijklmnopqrstuvwxyz_-'), id)
    WHERE action NOT IN ('task.launch', 'task.end', 'task.expire');
CREATE INDEX audit_events_by_project_not_routine ON audit_events (project, id)
    WHERE action NOT IN ('task.launch', 'task.end', 'task.expire');
CREATE INDEX audit_events_by_environment ON audit_events (environment, id) WHERE environment NOT IN ('', 'default');
CREATE INDEX tasks_by_environment ON tasks (environment, id) WHERE environment NOT IN ('', 'default');

-- A lease is a task's. A refresh has a claim, as the check of a standing does.
ALTER TABLE connections RENAME COLUMN lease TO claim;
ALTER TABLE connections RENAME COLUMN lease_until TO claim_until;
