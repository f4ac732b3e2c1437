package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"loadout/internal/model"
)

// Contact is how a task fared with one of its servers at one moment.
type Contact struct {
	TaskID string
	model.ServerStatus
	Required bool
	At       time.Time
	// Health is zero if the contact says nothing about the server itself.
	Health HealthKey
	// Summary is the message for its health.
	Summary string
}

type statusRow struct {
	TaskID          string `gorm:"primaryKey"`
	Ref             string `gorm:"primaryKey"`
	Required        bool
	State           model.ServerState
	Reason, Message string
	SeenAt          time.Time
}

func (statusRow) TableName() string { return "server_statuses" }

// SaveContacts brings the status of tasks' servers, and the health of those servers, up to date. It takes one contact
// for each task and ref. The newest always wins, so replicas may write in any order, and more than once.
func (s *Store) SaveContacts(ctx context.Context, contacts []Contact) error {
	changes, err := s.healthChanges(ctx, contacts)
	if err != nil {
		return err
	}
	return s.inTx(ctx, Runtime, func(tx *Tx) error {
		if err := tx.saveHealth(changes); err != nil {
			return err
		}
		return tx.saveStatuses(contacts)
	})
}

// healthChanges returns the newest contact for each health, but for a success that has nothing to clear.
// They are in order, so that two replicas cannot deadlock.
func (s *Store) healthChanges(ctx context.Context, contacts []Contact) ([]Contact, error) {
	newest := map[HealthKey]Contact{}
	for _, contact := range contacts {
		if contact.Health != (HealthKey{}) && contact.At.After(newest[contact.Health].At) {
			newest[contact.Health] = contact
		}
	}
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	for key, contact := range newest {
		if failing, err := s.isFailing(ctx, key); err != nil {
			return nil, err
		} else if !failing && contact.State == model.ServerConnected {
			delete(newest, key)
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(first, second Contact) int {
		a, b := first.Health, second.Health
		return cmp.Or(strings.Compare(a.Server, b.Server), strings.Compare(a.Fingerprint, b.Fingerprint),
			strings.Compare(a.UserID, b.UserID), strings.Compare(a.Project, b.Project))
	}), nil
}

func (tx *Tx) saveHealth(contacts []Contact) (err error) {
	// A project that is being deleted must leave no failure for a namesake to inherit.
	gone := map[string]bool{}
	for _, project := range model.SortedSet(mapped(contacts, func(c Contact) string { return c.Health.Project })) {
		err := tx.LockPlace(model.Place{Project: project})
		if gone[project] = model.IsKind(err, model.KindNotFound); err != nil && !gone[project] {
			return err
		}
	}
	for _, c := range contacts {
		if c.State == model.ServerConnected {
			err = tx.ClearFailures(c.Health, c.At)
		} else if !gone[c.Health.Project] {
			health := model.Health{Reason: c.Reason, Message: c.Summary, Source: model.SeenInTask, FailedAt: c.At}
			err = tx.SaveFailure(c.Health, health)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) saveStatuses(contacts []Contact) error {
	rows := mapped(contacts, func(c Contact) statusRow {
		return statusRow{c.TaskID, c.Ref, c.Required, c.State, c.Reason, c.Message, c.At}
	})
	slices.SortFunc(rows, func(a, b statusRow) int {
		return cmp.Or(strings.Compare(a.TaskID, b.TaskID), strings.Compare(a.Ref, b.Ref))
	})
	// A server that stays connected is not written again.
	isNews := gorm.Expr("server_statuses.seen_at <= excluded.seen_at AND " +
		"'failed' IN (server_statuses.state, excluded.state)")
	return insert(tx, rows, clause.OnConflict{UpdateAll: true, Where: clause.Where{Exprs: []clause.Expression{isNews}}})
}

// ServerStatuses returns, by ref, the status of the servers that a task has used.
func (r Reader) ServerStatuses(ctx context.Context, taskID string) (map[string]model.ServerStatus, error) {
	rows, err := all[statusRow](r.query(ctx).Where("task_id = ?", taskID))
	statuses := make(map[string]model.ServerStatus, len(rows))
	for _, row := range rows {
		statuses[row.Ref] = model.ServerStatus{Ref: row.Ref, State: row.State, Reason: row.Reason, Message: row.Message}
	}
	return statuses, err
}

// AddFailedServers gives each task the refs of its required servers that have failed.
func (r Reader) AddFailedServers(ctx context.Context, tasks ...*model.Task) error {
	if len(tasks) == 0 {
		return nil
	}
	ids := mapped(tasks, func(task *model.Task) string { return task.ID })
	failed := r.query(ctx).Select("task_id, ref").Where("task_id IN ? AND required AND state = 'failed'", ids)
	rows, err := all[statusRow](failed)
	refs := map[string][]string{}
	for _, row := range rows {
		refs[row.TaskID] = append(refs[row.TaskID], row.Ref)
	}
	for _, task := range tasks {
		task.FailedServers = refs[task.ID]
		slices.Sort(task.FailedServers)
	}
	return err
}
