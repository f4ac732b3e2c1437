package store

import (
	"slices"
	"time"

	"loadout/internal/model"
)

// pruneBatch bounds the rows of each kind that one turn removes, since launches and edits wait for it.
const pruneBatch = 500

// Retention says how old a record must be to be removed.
type Retention struct {
	// Tasks also governs calls, test results, tool definitions and expired API tokens.
	Tasks time.Time
	Audit time.Time
	// Pins holds the tool digests that are still pinned, from Store.Pins.
	Pins map[string]bool
}

// Pruned counts removed rows by kind.
type Pruned map[string]int

// Prune removes some of what is past its retention. There is no more when it reports nothing.
func (tx *Tx) Prune(before Retention) (Pruned, error) {
	p := pruning{Tx: tx, before: before, counts: Pruned{}}
	for _, step := range []func() error{p.tasks, p.callTotals, p.testResults, p.drifts, p.toolDefinitions, p.credentials, p.auditEvents} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p.counts, nil
}

type pruning struct {
	*Tx
	before Retention
	counts Pruned
}

// remove deletes a batch of the rows that meet a condition. key lists the columns of the table's primary key.
func (p pruning) remove(kind, table, key, condition string, args ...any) error {
	result := p.db.Exec("DELETE FROM "+table+" WHERE ("+key+") IN (SELECT "+key+" FROM "+table+" WHERE "+condition+" LIMIT ?)", append(args, pruneBatch)...)
	if result.RowsAffected > 0 {
		p.counts[kind] += int(result.RowsAffected)
	}
	return result.Error
}

func (p pruning) tasks() error {
	tasks, err := all[model.Task](p.db.Where("finished_at IS NOT NULL AND finished_at < ?", p.before.Tasks).Order("finished_at").Limit(pruneBatch))
	if err != nil || len(tasks) == 0 {
		return err
	}
	var (
		ids, digests []string
		launches     []model.AuditEvent
	)
	for _, task := range tasks {
		ids, digests, launches = append(ids, task.ID), append(digests, task.SnapshotDigest), append(launches, task.LaunchEvent())
	}
	// A long call log takes several turns, and its task waits for the last.
	if err := p.remove("callBatches", "call_batches", "task_id, id", "task_id IN ?", ids); err != nil || p.counts["callBatches"] == pruneBatch {
		return err
	}
	// The task's row was the record of its launch, which is kept as long as any other event.
	if err := insertNew(p.db, launches); err != nil {
		return err
	}
	if err := p.remove("tasks", "tasks", "id", "id IN ?", ids); err != nil {
		return err
	}
	p.raise(snapshotsTopic)
	return p.remove("snapshots", "snapshots", "digest",
		"digest IN ? AND NOT EXISTS (SELECT 1 FROM tasks WHERE snapshot_digest = snapshots.digest)", model.SortedSet(digests))
}

func (p pruning) callTotals() error {
	return p.remove("callTotals", "call_totals", "server_key, minute", "minute < ?", p.before.Tasks.Unix()/60)
}

func (p pruning) testResults() error {
	var projects []string
	err := p.db.Model(&testRow{}).Where("tested_at < ?", p.before.Tasks).Distinct().Limit(pruneBatch).Pluck("project", &projects).Error
	if err != nil || len(projects) == 0 {
		return err
	}
	for _, project := range projects {
		p.raise(configTopic(project))
	}
	return p.remove("testResults", "test_results", "project, fingerprint", "project IN ? AND tested_at < ?", projects, p.before.Tasks)
}

// drifts stay while anything has their pin, since they are what makes the gateway refuse the changed tool.
func (p pruning) drifts() error {
	const old = "seen_at < ?"
	digests, err := p.unpinned("tool_drifts", "pinned_digest", old)
	if err != nil || len(digests) == 0 {
		return err
	}
	p.raise(DriftsTopic)
	return p.remove("toolDrifts", "tool_drifts", "fingerprint, tool, pinned_digest, server_key", "pinned_digest IN ? AND "+old, digests, p.before.Tasks)
}

func (p pruning) toolDefinitions() error {
	digests, err := p.unpinned("tool_definitions", "digest", "met_at < ? AND digest NOT IN (SELECT seen_digest FROM tool_drifts)")
	if err != nil || len(digests) == 0 {
		return err
	}
	return p.remove("toolDefinitions", "tool_definitions", "digest", "digest IN ?", digests)
}

// unpinned returns a batch of the digests in a table's old rows that nothing pins.
func (p pruning) unpinned(table, column, old string) ([]string, error) {
	var digests []string
	// However many of those read are pinned, a whole batch is left.
	err := p.db.Table(table).Where(old, p.before.Tasks).Distinct().Limit(len(p.before.Pins)+pruneBatch).Pluck(column, &digests).Error
	digests = slices.DeleteFunc(digests, func(digest string) bool { return p.before.Pins[digest] })
	return digests[:min(len(digests), pruneBatch)], err
}

// credentials leaves an expired API token listed for a while, so that its owner can see why it stopped working.
func (p pruning) credentials() error {
	return p.remove("credentials", "tokens", "id", "session AND expires_at < ? OR expires_at < ?", p.now, p.before.Tasks)
}

func (p pruning) auditEvents() error {
	return p.remove("auditEvents", "audit_events", "id", "id < ?", firstIDAt(p.before.Audit))
}
