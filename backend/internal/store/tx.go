package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// Tx is one change in progress. While it lasts, the Store's reads show the state just before it.
type Tx struct {
	store    *Store
	db       *gorm.DB
	revision int64
	now      time.Time
	raised   map[Topic]bool
}

// Write runs change in its turn, and commits it unless it fails. change must not call out to the network.
func (s *Store) Write(ctx context.Context, change func(*Tx) error) error {
	var raised []revisionRow
	err := s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		if err := s.lock(db, false); err != nil {
			return err
		}
		if err := s.syncOn(db); err != nil {
			return err
		}
		tx := &Tx{store: s, db: db, revision: s.Revision() + 1, now: model.Now(), raised: map[Topic]bool{}}
		if err := change(tx); err != nil {
			return err
		}
		for _, topic := range slices.Sorted(maps.Keys(tx.raised)) {
			raised = append(raised, revisionRow{topic, tx.revision})
		}
		return upsert(db, raised)
	})
	if err == nil {
		s.revisions.advance(raised, time.Time{})
	}
	return err
}

// Now returns the time of the change.
func (tx *Tx) Now() time.Time { return tx.now }

func (tx *Tx) raise(topic Topic) { tx.raised[topic] = true }

func (tx *Tx) stamp() model.Stamp { return model.Stamp{Revision: tx.revision, UpdatedAt: tx.now} }

// Row is a noun that is stored as it is, in the table of its name.
type Row interface{ Stamped() *model.Stamp }

// Save creates or replaces a row, and stamps it.
func (tx *Tx) Save(row Row) error {
	tx.raiseFor(row)
	*row.Stamped() = tx.stamp()
	return tx.db.Clauses(clause.OnConflict{UpdateAll: true}).Create(row).Error
}

// Delete removes a row that nothing else hangs from.
func (tx *Tx) Delete(row Row) error {
	tx.raiseFor(row)
	return tx.db.Delete(row).Error
}

func (tx *Tx) raiseFor(row Row) {
	switch row := row.(type) {
	case *model.Role:
		tx.raise(RolesTopic)
		tx.raise(AccessTopic)
	case *model.Team:
		tx.raise(AccessTopic)
	case *model.User:
		tx.raise(UserTopic(row.Email))
	case *model.Grant:
		if row.Team != "" {
			tx.raise(AccessTopic)
		}
		tx.raise(UserTopic(row.User))
	case *model.Profile:
		tx.raise(PlatformTopic)
	case *model.Project:
		tx.raise(ProjectTopic(row.Name))
	case *model.Environment:
		tx.raise(ProjectTopic(row.Project))
	case *model.Secret:
		tx.raise(ProjectTopic(row.Project))
	case *model.PersonalSecret:
		tx.raise(ProjectTopic(row.Project))
	case *model.Binding:
		tx.raise(ProjectTopic(row.Project))
	case *model.Attachment:
		tx.raise(ProjectTopic(row.Project))
	case *model.ProfileAttachment:
		tx.raise(ProjectTopic(row.Project))
	default:
		panic(fmt.Sprintf("store: %T has no topic", row))
	}
}

func upsert[T any](db *gorm.DB, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return db.Clauses(clause.OnConflict{UpdateAll: true}).Create(rows).Error
}

func insertNew[T any](db *gorm.DB, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return db.Clauses(clause.OnConflict{DoNothing: true}).Create(rows).Error
}

// execAll runs statements that share their arguments, and stops at the first error.
func (tx *Tx) execAll(statements []string, args ...any) error {
	for _, statement := range statements {
		if err := tx.db.Exec(statement, args...).Error; err != nil {
			return err
		}
	}
	return nil
}
