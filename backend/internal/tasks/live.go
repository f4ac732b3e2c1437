package tasks

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"loadout/internal/access"
	"loadout/internal/credential"
	"loadout/internal/model"
	"loadout/internal/store"
)

// tokenPrefix starts a task token. The task's ID follows, so a token needs no index.
const tokenPrefix = "ldt_"

func newToken(taskID string) (secret, hash string) {
	return access.NewToken(tokenPrefix + taskID + "_")
}

// IsToken reports whether a credential is meant to be a task token.
func IsToken(secret string) bool { return strings.HasPrefix(secret, tokenPrefix) }

// maxStaleness is how long a replica that cannot reach the database goes on trusting what it knew.
const maxStaleness = 10 * time.Second

var errBadToken = model.Errorf(model.KindUnauthenticated, "unauthenticated",
	"This is not the token of an active task. The task may have ended, expired or been revoked, "+
		"or its user may no longer launch there.")

// Live is an active task, admitted by its token. What it points to is shared between requests and read-only.
// It does not have the snapshot, which is far larger than a request that stays open may keep alive.
type Live struct {
	Task *model.Task
	// Node is the one node of the task's flow that the token opens. It is empty for the task's own token.
	Node string
	// SessionKey is a secret of this task, or of its node, that every replica knows and the task does not.
	SessionKey []byte
	Token      string
}

// is reports whether a path's ID names the task.
func (l *Live) is(id string) bool { return id == "self" || id == l.Task.ID }

func (l *Live) actor(request access.Request) access.Actor {
	return access.Actor{Name: "task:" + l.Task.ID, Request: request}
}

// topics covers everything that Admit went by.
func (l *Live) topics() []store.Topic {
	return []store.Topic{store.TaskTopic(l.Task.ID), store.UserTopic(l.Task.User), store.RolesTopic}
}

// Values returns what the references of one of the task's servers stand for. getenv reads host references.
func (o *OpenSnapshot) Values(server *model.ResolvedServer, getenv func(string) string) credential.Values {
	return credential.ValuesFor(server, getenv, o.versions)
}

// ServerID names a server of a snapshot in the call log, in its status and in the record of tool changes.
// It is the same for every task of the snapshot.
type ServerID struct {
	name, pkg        string
	key              string
	fingerprint      string
	place            model.Place
	ref              string
	required, direct bool
}

// Key names the saved server among those of every scope.
func (id ServerID) Key() string { return id.key }

// ServerID identifies one of the task's servers. It hashes the definition, so callers keep the result.
func (o *OpenSnapshot) ServerID(server *model.ResolvedServer) ServerID {
	home := o.Snapshot.HomeOf(server)
	return ServerID{
		name: server.Name, key: home.Key(server.Name), fingerprint: server.Fingerprint(), place: home.Place(),
		ref: server.Ref, required: server.Required, direct: server.Delivery == model.Direct, pkg: home.Package,
	}
}

// OpenSnapshot is a snapshot with its pinned secrets decrypted.
type OpenSnapshot struct {
	Snapshot *model.Snapshot
	versions map[string]string
	// incomplete says that some version was gone or corrupt.
	incomplete bool
}

func (o *OpenSnapshot) weight() int {
	weight := o.Snapshot.Weight()
	for _, value := range o.versions {
		weight += len(value)
	}
	return weight
}

// admittedTask is what a token opened when it was last checked against the database.
type admittedTask struct {
	task       model.Task
	node       string
	sessionKey func() []byte
	readAt     time.Time
	// allowedAt is a revision at which its user could launch where it runs.
	allowedAt atomic.Int64
	// forget lets the requests that find its lease past share one new reading.
	forget sync.Once
}

func (s *Service) admit(task model.Task, node string) *admittedTask {
	task.Token, task.Snapshot = "", nil
	sessionKey := sync.OnceValue(func() []byte {
		if node != "" {
			return s.store.Derive("session/" + task.ID + "/" + node)
		}
		return s.store.Derive("session/" + task.ID)
	})
	admitted := &admittedTask{task: task, node: node, sessionKey: sessionKey, readAt: model.Now()}
	admitted.allowedAt.Store(-1)
	return admitted
}

// remember spares the first request of a task that was just launched here from reading its row.
func (s *Service) remember(task *model.Task, tokenHash string, asOf int64) {
	s.admitted.Put(tokenHash, s.admit(*task, ""), asOf)
}

// Admit returns the task that a token opens. It answers from memory, which is as new as the last Sync.
func (s *Service) Admit(ctx context.Context, token string) (*Live, error) {
	if !IsToken(token) || !store.IsID(taskIDOf(token)) {
		return nil, errBadToken
	}
	if s.store.Staleness() > maxStaleness {
		return nil, store.ErrUnavailable
	}
	admitted, err := s.admittedBy(ctx, token)
	if err == nil && admitted.task.LeaseExpiresAt != nil {
		admitted, err = s.withCurrentLease(ctx, admitted, token)
	}
	if err != nil {
		return nil, err
	}
	task := &admitted.task
	if !model.Now().Before(task.ExpiresAt) {
		return nil, errBadToken
	}
	if task.Status == model.Lapsed {
		return nil, errLapsed
	}
	if revision := s.store.Revision(); admitted.allowedAt.Load() != revision {
		if err := s.requireMayLaunch(ctx, task); err != nil {
			return nil, err
		}
		admitted.allowedAt.Store(revision)
	}
	return &Live{Task: task, Node: admitted.node, SessionKey: admitted.sessionKey(), Token: token}, nil
}

// HasEnded reports whether a token that was once admitted is known to open nothing ever again.
func (s *Service) HasEnded(ctx context.Context, token string) bool {
	if s.store.Staleness() > maxStaleness {
		return false
	}
	admitted, err := s.admittedBy(ctx, token)
	return errors.Is(err, errBadToken) || err == nil && !model.Now().Before(admitted.task.ExpiresAt)
}

func taskIDOf(token string) string {
	id, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	return id
}

func (s *Service) admittedBy(ctx context.Context, token string) (*admittedTask, error) {
	id, tokenHash := taskIDOf(token), access.HashToken(token)
	load := func(ctx context.Context, data store.Reader) (*admittedTask, error) {
		if number, ok := nodeNumberOf(token); ok {
			return s.admitNode(ctx, data, token, number)
		}
		task, err := data.TaskByToken(ctx, id, tokenHash)
		if err != nil {
			return nil, err
		}
		if task == nil || task.Status.IsFinal() {
			return nil, errBadToken
		}
		return s.admit(*task, ""), nil
	}
	return s.admitted.Get(ctx, s.store.Reader, tokenHash, load, store.TaskTopic(id))
}

// requireMayLaunch fails unless the task's user may still launch where it runs.
func (s *Service) requireMayLaunch(ctx context.Context, task *model.Task) error {
	check := func() error {
		member, err := s.access.Member(ctx, s.store.Reader, task.User)
		if err != nil && !model.IsKind(err, model.KindNotFound) {
			return err
		}
		if !member.MayRun(task) {
			return errBadToken
		}
		return nil
	}
	if check() == nil {
		return nil
	}
	// The task may come from another replica, under a grant that this one has not heard of yet.
	if err := s.store.Sync(ctx); err != nil {
		return err
	}
	return check()
}

// admitNow is Admit with every acknowledged change taken into account. id is the task's own, or "self".
func (s *Service) admitNow(ctx context.Context, token, id string) (*Live, error) {
	if err := s.store.Sync(ctx); err != nil {
		return nil, err
	}
	live, err := s.Admit(ctx, token)
	if err == nil && !live.is(id) {
		return nil, model.Errorf(model.KindForbidden, "forbidden", "A task token opens only its own task.")
	}
	return live, err
}

// Open decrypts the versions that the snapshot of an active task pins, which exist as long as such a task does.
func (s *Service) Open(ctx context.Context, live *Live) (*OpenSnapshot, error) {
	digest := live.Task.SnapshotDigest
	load := func(ctx context.Context, data store.Reader) (*OpenSnapshot, error) {
		snapshot, err := data.Snapshot(ctx, digest)
		if err != nil {
			return nil, err
		}
		var pins []model.SecretPin
		for pin := range snapshot.Pins() {
			pins = append(pins, pin)
		}
		versions, err := data.SecretValues(ctx, pins)
		isMissing := func(pin model.SecretPin) bool { return versions[pin.VersionID] == "" }
		opened := &OpenSnapshot{snapshot, versions, slices.ContainsFunc(pins, isMissing)}
		if err == nil && opened.incomplete {
			err = s.store.Sync(ctx)
		}
		return opened, err
	}
	opened, err := s.opened.Get(ctx, s.store.Reader, digest, load)
	if err == nil && opened.incomplete {
		// The task may have finished a moment ago, and taken a version with it.
		_, err = s.admittedBy(ctx, live.Token)
	}
	return opened, err
}
