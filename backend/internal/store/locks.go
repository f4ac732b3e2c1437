package store

import (
	"errors"
	"strconv"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// advisoryLock is a lock of PostgreSQL that lasts until its transaction ends. SQLite needs none, since it has one
// writer at a time.
//
// A transaction takes its locks in this order, which rules out deadlocks: configurationLock, launchLock, the row
// of a sweep, the rows of tasks by ID, the row of a connection and then of its tokens, revisionLock, and the rows of
// retired secret versions.
//
// The row of call_log comes after that of a sweep. Pruning takes it before launchLock, but never during a sweep.
type advisoryLock int64

// The numbers are arbitrary.
const (
	// configurationLock lets one Configuration transaction run at a time.
	configurationLock advisoryLock = 0x10ad0071
	// migrationLock lets one replica migrate while the others wait.
	migrationLock advisoryLock = 0x10ad0072
	// launchLock is shared by all who start a task or prolong one. Whoever holds it alone therefore sees every
	// task, and any launch that comes later finds that holder's topics in the revision log.
	launchLock advisoryLock = 0x10ad0073
	// revisionLock puts the entries of the revision log in the order of their commits. It is taken with the commit.
	revisionLock advisoryLock = 0x10ad0074
)

// lock makes the statements that follow wait until the transaction has a lock to itself.
func (tx *Tx) lock(lock advisoryLock) { tx.queueLock("pg_advisory_xact_lock", lock) }

// shareLock is lock for one that others may share.
func (tx *Tx) shareLock(lock advisoryLock) { tx.queueLock("pg_advisory_xact_lock_shared", lock) }

func (tx *Tx) queueLock(function string, lock advisoryLock) {
	if tx.store.db.postgres {
		tx.queueSQL("wait for a lock", "SELECT "+function+"("+strconv.FormatInt(int64(lock), 10)+")")
	}
}

// holdLaunches waits for the launches in flight, and holds off all others until the transaction ends.
// From then on, no active task is missing from what it reads.
func (tx *Tx) holdLaunches() {
	if !tx.holdsLaunches {
		tx.holdsLaunches = true
		tx.lock(launchLock)
	}
}

// requireTasks comes before a transaction starts a task, or waits for the row of one.
func (tx *Tx) requireTasks() error {
	switch tx.mode {
	case Configuration:
		// A later operation may have to hold launches, and by then one of them could be waiting for this row.
		tx.holdLaunches()
		return nil
	case Tasks:
		return nil
	default:
		return errors.New("a runtime transaction may not wait for a task")
	}
}

// Locks on the rows that a query returns. GORM leaves them out on SQLite.
var (
	forUpdate = clause.Locking{Strength: clause.LockingStrengthUpdate}
	// forUpdateIfFree passes over the rows that another transaction has, instead of waiting for it.
	forUpdateIfFree = clause.Locking{Strength: clause.LockingStrengthUpdate, Options: clause.LockingOptionsSkipLocked}
	// againstChange keeps rows as they are, and againstDeletion lets them change but not vanish.
	againstChange   = clause.Locking{Strength: clause.LockingStrengthShare}
	againstDeletion = clause.Locking{Strength: "KEY SHARE"}
)

// locking starts a query that locks its rows until the transaction ends.
func (tx *Tx) locking(lock clause.Locking) *gorm.DB { return tx.db.Clauses(lock) }

// lockForDeletion waits for those who have locked a user or a place, such as for a sign-in in flight. It goes before
// the statements that must see what they store, and before any lock on a connection, which they take second.
func lockForDeletion[Row any](tx *Tx, condition string, args ...any) error {
	_, err := first[Row](tx.locking(forUpdate).Where(condition, args...))
	return err
}
