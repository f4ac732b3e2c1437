package store

import (
	"context"
	"fmt"
	"hash/crc32"
	"strconv"
	"sync"
	"time"

	"gorm.io/gorm"
)

// Topic is a part of the data that has a revision of its own.
type Topic string

// The topics that are not tied to one project, user or task.
const (
	// AccessTopic covers what may change many users' rights at once: roles, teams and the grants of teams.
	AccessTopic Topic = "access"
	// TokensTopic covers the ending of API tokens and sign-ins.
	TokensTopic Topic = "tokens"
	// RolesTopic covers roles alone, which change far less often.
	RolesTopic Topic = "roles"
	// PlatformTopic covers platform servers, their tests and agent profiles.
	PlatformTopic Topic = "platform"
	// PackagesTopic covers the trust of templates and the removal of packages.
	PackagesTopic Topic = "packages"
	// DriftsTopic covers the changes that the gateway has seen in pinned tools.
	DriftsTopic Topic = "drifts"
	// snapshotsTopic rises when snapshots are removed.
	snapshotsTopic Topic = "snapshots"
)

// ProjectTopic covers a project's configuration.
func ProjectTopic(project string) Topic { return Topic("project/" + project) }

// UserTopic covers a user and their own grants. Users share 1,024 topics, so that topics stay few.
func UserTopic(email string) Topic {
	return Topic("users/" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(email))%1024)))
}

// ConfigTopics covers everything that resolving a project's refs reads.
func ConfigTopics(project string) []Topic {
	return []Topic{PlatformTopic, PackagesTopic, ProjectTopic(project)}
}

// TaskTopic covers a task's status. Tasks share 256 topics, by the random end of their IDs, so that topics stay few.
func TaskTopic(id string) Topic { return Topic("tasks/" + id[max(len(id)-2, 0):]) }

// configTopic covers the configuration of a project, or with none, of the platform.
func configTopic(project string) Topic {
	if project == "" {
		return PlatformTopic
	}
	return ProjectTopic(project)
}

type revisionRow struct {
	Name     Topic `gorm:"primaryKey"`
	Revision int64
}

func (revisionRow) TableName() string { return "revisions" }

// revisions is what this process knows of the revisions table. All topics draw on one counter, in commit order.
type revisions struct {
	mu      sync.RWMutex
	head    int64
	byTopic map[Topic]int64
	// checked is when the last successful check began.
	checked time.Time
}

func (r *revisions) advance(rows []revisionRow, checked time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byTopic == nil {
		r.byTopic = map[Topic]int64{}
	}
	for _, row := range rows {
		r.byTopic[row.Name] = max(r.byTopic[row.Name], row.Revision)
		r.head = max(r.head, row.Revision)
	}
	if checked.After(r.checked) {
		r.checked = checked
	}
}

// Revision returns the newest revision that this process knows of.
func (s *Store) Revision() int64 {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	return s.revisions.head
}

// Unchanged reports whether none of the topics is known to have changed after a revision.
func (s *Store) Unchanged(since int64, topics ...Topic) bool {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	for _, topic := range topics {
		if s.revisions.byTopic[topic] > since {
			return false
		}
	}
	return true
}

// Staleness returns how far behind other replicas this process may be.
func (s *Store) Staleness() time.Duration {
	s.revisions.mu.RLock()
	defer s.revisions.mu.RUnlock()
	return time.Since(s.revisions.checked)
}

// Sync makes every change that was committed before the call visible to the caches.
func (s *Store) Sync(ctx context.Context) error { return s.syncs.do(ctx, struct{}{}) }

func (s *Store) syncBatch(ctx context.Context, _ []struct{}) error {
	// Every request waits for this query, so it is prepared once. The PostgreSQL driver does that by itself.
	if err := s.syncOn(s.reader.Session(&gorm.Session{Context: ctx, PrepareStmt: !s.postgres})); err != nil {
		return fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	return nil
}

func (s *Store) syncOn(db *gorm.DB) error {
	began := time.Now()
	var rows []revisionRow
	if err := db.Raw("SELECT name, revision FROM revisions WHERE revision > ?", s.Revision()).Scan(&rows).Error; err != nil {
		return err
	}
	s.revisions.advance(rows, began)
	return nil
}
