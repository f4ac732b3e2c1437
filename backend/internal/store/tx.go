package store

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"loadout/internal/model"
	"loadout/internal/resolve"
)

// Mode says what a transaction may write, and so whom it waits for.
type Mode int

const (
	// Runtime transactions write records of what is going on. They run side by side.
	Runtime Mode = iota
	// Tasks transactions are Runtime ones that change a task, or read secret versions that no task pins. Like launches,
	// they wait for a change that must see every task, and begin with what it committed.
	Tasks
	// Configuration transactions may also write configuration and grants. They run one at a time.
	Configuration
	// batch transactions are Runtime ones with a connection that is kept free for them.
	batch
)

// Tx is a transaction. It reads its own writes, also through the caches. It belongs to one goroutine, and must not
// wait for the network or for another transaction of this process.
type Tx struct {
	Reader
	// db runs statements on the pipeline. Both are bound to ctx, as a sql.Tx is.
	db       *gorm.DB
	pipeline *pipeline
	ctx      context.Context
	mode     Mode

	// stamp goes on all the configuration that the transaction saves.
	stamp      model.Stamp
	writes     int
	configured bool
	// touched holds the topics of the writes so far.
	touched map[Topic]bool
	// sizesBefore holds the earlier size of each project, or for "" of the platform, in which something was saved.
	sizesBefore map[string]int
	// drafts holds configuration as the transaction has left it, for as long as that is known without reading it.
	drafts map[Topic]*draft
	// servers holds those that the transaction saved, which no shared cache may learn of before it commits.
	servers map[serverVersion]*model.Server

	// focus is nil outside InEachEnvironment.
	focus *focus

	// edit holds the configuration that the transaction has written, as it was before.
	edit resolve.Edit
	// valuesOwner is the ID of the user whose values are in it, if any are.
	valuesOwner string

	// demoted holds the emails of the users who have lost a grant, a team, or part of a role.
	demoted []string
	sweeps  []Sweep

	holdsLaunches bool
	// The commit looks for secret versions to destroy among those that were retired, and those of the finished tasks.
	retiredVersions []string
	finished        map[*model.Task]bool
}

// Transaction is a Tx with the means to end it, which those who only read and write in it do not get.
type Transaction struct {
	Tx *Tx
	// release gives back the transaction's share of the connections. It is nil once the transaction has ended.
	release func()
}

// Begin starts a transaction, which lasts at most as long as ctx. The caller must end it with Commit or Rollback.
func (s *Store) Begin(ctx context.Context, mode Mode) (*Transaction, error) {
	if err := s.db.checkFile(); err != nil {
		return nil, err
	}
	if err := s.requireAnswer(ctx); err != nil {
		return nil, err
	}
	release, err := reserve(ctx, s.db.shares[mode])
	if err != nil {
		return nil, fmt.Errorf("begin a transaction: %w", err)
	}
	tx := &Tx{pipeline: &pipeline{db: s.db}, ctx: ctx, mode: mode}
	tx.touched, tx.finished = map[Topic]bool{}, map[*model.Task]bool{}
	tx.Reader, tx.db = Reader{store: s, tx: tx}, s.db.writer.WithContext(ctx)
	tx.db.Statement.ConnPool = tx.pipeline
	transaction := &Transaction{tx, release}
	if err := tx.start(); err != nil {
		transaction.Rollback()
		return nil, err
	}
	return transaction, nil
}

func (tx *Tx) start() (err error) {
	if tx.store.db.postgres {
		// Each statement must see what was committed before it, whatever the database's default is.
		tx.queueSQL("begin a transaction", "BEGIN ISOLATION LEVEL READ COMMITTED")
		tx.queueSQL("begin a transaction", limitIdleness)
	} else {
		tx.queueSQL("begin a transaction", "BEGIN IMMEDIATE")
	}
	var newest int64
	switch tx.mode {
	case Configuration:
		tx.sizesBefore, tx.drafts = map[string]int{}, map[Topic]*draft{}
		tx.lock(configurationLock)
		tx.queueSweepCheck()
		newest, err = tx.sync()
	case Tasks:
		tx.shareLock(launchLock)
		newest, err = tx.sync()
	}
	// Runtime commits may come between, so the log can give this one a later revision. Stamps rise all the same.
	tx.stamp = model.Stamp{Revision: newest + 1, UpdatedAt: model.Now()}
	return err
}

// Commit makes the writes durable, and known to this process's caches. It ends the transaction even if it fails.
func (t *Transaction) Commit() error {
	defer t.Rollback()
	tx := t.Tx
	if len(tx.retiredVersions) > 0 {
		tx.holdLaunches() // A launch in flight may be about to pin one of them.
	}
	reading := tx.appendRevision()
	// The log has put this commit in line. Of two that each release a version, the second sees the first.
	tx.destroyReleasedVersions()
	if err := tx.pipeline.commit(tx.ctx); err != nil {
		return err
	}
	if reading != nil && !reading.applyTo(&tx.store.revisions) {
		// The caches have been emptied meanwhile, and may have been filled again from before this commit.
		t.Rollback()
		_ = tx.store.Sync(tx.ctx) // The writes are durable whether or not this works.
	} else if reading != nil {
		tx.cacheDrafts(reading.entries[len(reading.entries)-1].entryID)
	}
	tx.store.db.file.lookForJournal()
	return tx.store.db.checkFile() // Again, so that no write to a lost file is acknowledged.
}

// Rollback undoes the writes. After Commit it does nothing.
func (t *Transaction) Rollback() {
	if t.release != nil {
		t.Tx.pipeline.release()
		t.release()
		t.release = nil
	}
}

// inTx runs write in a transaction of its own, and commits unless it fails.
func (s *Store) inTx(ctx context.Context, mode Mode, write func(*Tx) error) error {
	transaction, err := s.Begin(ctx, mode)
	if err != nil {
		return err
	}
	defer transaction.Rollback()
	if err := write(transaction.Tx); err != nil {
		return err
	}
	return transaction.Commit()
}

// Now returns the time of the transaction.
func (tx *Tx) Now() time.Time { return tx.stamp.UpdatedAt }
