package store

import (
	"slices"
	"time"

	"loadout/internal/model"
)

// pruneBatch bounds the rows of each kind that one transaction removes, since others may wait for it.
const pruneBatch = 500

// Retention says how old a record must be to be removed.
type Retention struct {
	// Tasks also governs calls, test results, health, tool definitions and expired API tokens.
	Tasks time.Time
	Audit time.Time
	// Pins holds the tool digests that are still pinned, from Reader.Pins.
	Pins map[string]bool
}

// Pruned counts removed rows by kind.
type Pruned map[string]int

// Prune removes some of what is past its retention. There is no more when it reports nothing.
// It takes a Configuration transaction, since deleting a project rewrites the same tasks and events.
func (tx *Tx) Prune(before Retention) (Pruned, error) {
	if tx.mode != Configuration {
		return nil, errNotConfiguration
	}
	p := &pruning{tx: tx, before: before, counts: Pruned{}}
	// Tasks go last, since launches wait from then on.
	steps := []func() error{
		p.callTotals, p.testResults, p.drifts, p.toolDefinitions, p.credentials, p.attempts, p.registrations,
		p.loginAnswers, p.receipts, p.failures, p.auditEvents, p.tasks,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p.counts, nil
}

type pruning struct {
	tx     *Tx
	before Retention
	counts Pruned
}

// remove deletes a batch of the rows that meet a condition, passing over those in use.
// key lists the columns of the table's primary key.
func (p *pruning) remove(kind, table, key, condition string, args ...any) error {
	rows := p.tx.locking(forUpdateIfFree).Table(table).Select(key).Where(condition, args...).Limit(pruneBatch)
	result := p.tx.db.Exec("DELETE FROM "+table+" WHERE ("+key+") IN (?)", rows)
	if result.RowsAffected > 0 {
		p.counts[kind] += int(result.RowsAffected)
	}
	return p.tx.wrote("prune "+table, result)
}

func (p *pruning) tasks() error {
	old := p.tx.db.Where("finished_at IS NOT NULL AND finished_at < ?", p.before.Tasks)
	tasks, err := allTasks(old.Order("finished_at").Limit(pruneBatch))
	if err != nil || len(tasks) == 0 {
		return err
	}
	ids := mapped(tasks, func(task *model.Task) string { return task.ID })
	// A long call log takes several transactions, and its task waits for the last.
	removed, err := p.tx.removeCalls(ids, pruneBatch)
	if removed > 0 {
		p.counts["callRuns"] = removed
	}
	if err != nil || removed == pruneBatch {
		return err
	}
	err = p.remove("serverStatuses", "server_statuses", "task_id, ref", "task_id IN ?", ids)
	if err != nil || p.counts["serverStatuses"] == pruneBatch {
		return err
	}
	// The task's row was the record of its launch, which is kept as long as any other event.
	launches := mapped(tasks, func(task *model.Task) eventRow { return eventRow(task.LaunchEvent()) })
	if err := insertNew(p.tx, launches...); err != nil {
		return err
	}
	// A launch in flight may count on one of their snapshots.
	p.tx.holdLaunches()
	if err := p.remove("tasks", "tasks", "id", "id IN ?", ids); err != nil {
		return err
	}
	p.tx.touch(snapshotsTopic)
	digests := model.SortedSet(mapped(tasks, func(task *model.Task) string { return task.SnapshotDigest }))
	const unused = "digest IN ? AND NOT EXISTS (SELECT 1 FROM tasks WHERE snapshot_digest = snapshots.digest)"
	return p.remove("snapshots", "snapshots", "digest", unused, digests)
}

func (p *pruning) callTotals() error {
	return p.remove("callTotals", "call_totals", "server_key, minute", "minute < ?", p.before.Tasks.Unix()/60)
}

func (p *pruning) testResults() error {
	return p.removeCached("testResults", "test_results", "project, fingerprint", "tested_at < ?", testsTopic)
}

func (p *pruning) failures() error {
	const key = "server, fingerprint, user_id, project"
	return p.removeCached("serverFailures", "server_failures", key, "failed_at < ?", healthTopic)
}

// removeCached is remove for old rows that are cached under a topic of their project.
func (p *pruning) removeCached(kind, table, key, old string, topic func(project string) Topic) error {
	projects, err := p.distinct(table, "project", pruneBatch, old, p.before.Tasks)
	if err != nil || len(projects) == 0 {
		return err
	}
	p.tx.touch(mapped(projects, topic)...)
	return p.remove(kind, table, key, "project IN ? AND "+old, projects, p.before.Tasks)
}

// drifts stay while anything has their pin, since they are what makes the gateway refuse the changed tool.
func (p *pruning) drifts() error {
	digests, err := p.unpinned("tool_drifts", "pinned_digest", "seen_at < ?")
	if err != nil || len(digests) == 0 {
		return err
	}
	const old = "pinned_digest IN ? AND seen_at < ?"
	fingerprints, err := p.distinct("tool_drifts", "fingerprint", pruneBatch, old, digests, p.before.Tasks)
	if err != nil {
		return err
	}
	p.tx.touch(mapped(fingerprints, DriftTopic)...)
	const key = "fingerprint, tool, pinned_digest, server_key"
	return p.remove("toolDrifts", "tool_drifts", key,
		"fingerprint IN ? AND "+old, fingerprints, digests, p.before.Tasks)
}

func (p *pruning) toolDefinitions() error {
	const old = "met_at < ? AND digest NOT IN (SELECT seen_digest FROM tool_drifts)"
	digests, err := p.unpinned("tool_definitions", "digest", old)
	if err != nil || len(digests) == 0 {
		return err
	}
	return p.remove("toolDefinitions", "tool_definitions", "digest",
		"digest IN ? AND met_at < ?", digests, p.before.Tasks)
}

// unpinned returns a batch of the digests in a table's old rows that nothing pins.
func (p *pruning) unpinned(table, column, old string) ([]string, error) {
	// However many of those read are pinned, a whole batch is left.
	digests, err := p.distinct(table, column, len(p.before.Pins)+pruneBatch, old, p.before.Tasks)
	digests = slices.DeleteFunc(digests, func(digest string) bool { return p.before.Pins[digest] })
	return digests[:min(len(digests), pruneBatch)], err
}

// distinct returns up to limit values of a column, from the rows that meet a condition.
func (p *pruning) distinct(table, column string, limit int, condition string, args ...any) ([]string, error) {
	return scan[string]("find old "+table, p.tx.db.Table(table).Distinct(column).Where(condition, args...).Limit(limit))
}

// credentials leaves an expired API token listed for a while, so that its owner can see why it stopped working.
func (p *pruning) credentials() error {
	const old = "NOT " + listed + " AND expires_at < ? OR expires_at < ?"
	return p.remove("credentials", "tokens", "id", old, p.tx.Now(), p.before.Tasks)
}

func (p *pruning) auditEvents() error {
	return p.remove("auditEvents", "audit_events", "id", "id < ?", firstIDAt(p.before.Audit))
}
