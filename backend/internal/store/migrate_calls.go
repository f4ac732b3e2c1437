package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"loadout/internal/model"
)

// callTables is not in a file since one type differs: in SQLite, only an INTEGER key is the row's own number, and in
// PostgreSQL that type is too short.
const callTables = `
CREATE TABLE call_log (last_run BIGINT PRIMARY KEY);
INSERT INTO call_log VALUES (0);

CREATE TABLE call_scopes (
    id             ROW_NUMBER PRIMARY KEY,
    project        TEXT NOT NULL,
    environment    TEXT NOT NULL,
    user_email     TEXT NOT NULL,
    user_id        TEXT NOT NULL,
    launched_by    TEXT NOT NULL,
    launched_by_id TEXT NOT NULL
);
CREATE INDEX call_scopes_by_user ON call_scopes (user_email);
CREATE INDEX call_scopes_by_project ON call_scopes (project);

CREATE TABLE call_names (
    id   ROW_NUMBER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE call_runs (
    id        ROW_NUMBER PRIMARY KEY,
    scope_id  BIGINT NOT NULL,
    server_id BIGINT NOT NULL,
    tool_id   BIGINT NOT NULL,
    oldest    BIGINT NOT NULL,
    newest    BIGINT NOT NULL,
    outcome   SMALLINT NOT NULL,
    task_id   TEXT NOT NULL,
    batch     TEXT NOT NULL,
    reason    TEXT NOT NULL,
    calls     BYTEA NOT NULL
);
CREATE INDEX call_runs_by_task ON call_runs (task_id, batch);

CREATE TABLE call_sums (
    width    BIGINT NOT NULL,
    scope_id BIGINT NOT NULL,
    start    BIGINT NOT NULL,
    part     BIGINT NOT NULL,
    tallies  BYTEA NOT NULL,
    PRIMARY KEY (width, scope_id, start, part)
);`

// callIndexes are those that only reading needs. They are quicker to make once the runs are there.
const callIndexes = `
CREATE INDEX call_runs_by_scope ON call_runs (scope_id, newest, id);
CREATE INDEX call_runs_by_server ON call_runs (server_id, scope_id, newest, id);
CREATE INDEX call_runs_by_tool ON call_runs (tool_id, scope_id, newest, id);
CREATE INDEX call_runs_by_server_and_tool ON call_runs (server_id, tool_id, scope_id, newest, id);
CREATE INDEX call_runs_by_scope_not_ok ON call_runs (outcome, scope_id, newest, id) WHERE outcome <> 0;
CREATE INDEX call_runs_by_server_not_ok ON call_runs (server_id, outcome, scope_id, newest, id) WHERE outcome <> 0;
CREATE INDEX call_runs_by_tool_not_ok ON call_runs (tool_id, outcome, scope_id, newest, id) WHERE outcome <> 0;
`

// oldCallBatch is how calls were stored before runs.
type oldCallBatch struct {
	TaskID, ID string
	Calls      []model.Call `gorm:"serializer:json"`
}

func (oldCallBatch) TableName() string { return "call_batches" }

// indexCalls is the migration that turns batches of calls into runs. Each call keeps its ID.
func (db *database) indexCalls(ctx context.Context, tx *sql.Tx) error {
	setUp := strings.ReplaceAll(callTables, "ROW_NUMBER", "INTEGER")
	if db.postgres {
		// A plan that was kept from when the tables were empty would read all of them for each page.
		setUp = strings.ReplaceAll(callTables, "ROW_NUMBER", "BIGINT") + "SET LOCAL plan_cache_mode = force_custom_plan"
	}
	if _, err := tx.ExecContext(ctx, setUp); err != nil {
		return err
	}
	inTx := db.writer.WithContext(ctx)
	inTx.Statement.ConnPool = tx
	// Within one transaction PostgreSQL keeps every version of a row, and goes through them all for the next change.
	// So the sums are written as seldom as memory allows.
	const talliesPerWrite = 250_000
	for after, sums := (&oldCallBatch{}), newSumChanges(+1); after != nil; {
		var err error
		after, err = indexCallsAfter(inTx, after, sums)
		if err == nil && (after == nil || sums.size > talliesPerWrite) {
			err, sums = sums.write(inTx), newSumChanges(+1)
		}
		if err != nil {
			return fmt.Errorf("carry over the call log: %w", err)
		}
	}
	_, err := tx.ExecContext(ctx, callIndexes+"DROP TABLE call_batches")
	return err
}

// indexCallsAfter carries over a page of batches, and returns the last of them, or nil if there was none.
func indexCallsAfter(db *gorm.DB, after *oldCallBatch, sums *sumChanges) (*oldCallBatch, error) {
	rest := db.Where("(task_id, id) > (?, ?)", after.TaskID, after.ID)
	batches, err := all[oldCallBatch](rest.Order("task_id, id").Limit(idsPerStatement))
	if err != nil || len(batches) == 0 {
		return nil, err
	}
	var runs []*namedRun
	for i, batch := range batches {
		calls := mapped(batch.Calls, func(call model.Call) *LoggedCall {
			// JSON could hold a NUL, and PostgreSQL's text cannot.
			call.Tool = strings.ReplaceAll(call.Tool, "\x00", "\uFFFD")
			return &LoggedCall{Call: call}
		})
		runs = append(runs, runsOf(batch.TaskID, batch.ID, calls)...)
		if len(runs) >= runsPerWrite || i == len(batches)-1 {
			added, err := addRuns(db, runs)
			if err != nil {
				return nil, err
			}
			sums.add(added)
			runs = nil
		}
	}
	return batches[len(batches)-1], nil
}
