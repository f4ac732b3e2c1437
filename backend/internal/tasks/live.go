package tasks

import (
	"context"
	"crypto/subtle"
	"strings"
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
	"This is not the token of an active task. The task may have ended, expired or been revoked, or its user may no longer launch there.")

// Live is an active task, opened by its token. It is shared between requests and read-only.
type Live struct {
	Task     model.Task
	Snapshot *model.Snapshot
	// SessionKey is a secret of this task that every replica knows and the task does not.
	SessionKey []byte
	opened     *openSnapshot
}

// Values returns what the references of one of the task's servers stand for. getenv reads host references.
func (l *Live) Values(server *model.ResolvedServer, getenv func(string) string) credential.Values {
	return credential.ValuesFor(server, getenv, l.opened.versions)
}

// ServerID names a server of a snapshot in the call log and in the record of tool changes.
// It is the same for every task of the snapshot.
type ServerID struct {
	name        string
	key         string
	fingerprint string
	place       model.Place
}

// ServerID identifies one of the task's servers. It hashes the definition, so callers keep the result.
func (l *Live) ServerID(server *model.ResolvedServer) ServerID {
	home := l.Snapshot.HomeOf(server)
	return ServerID{name: server.Name, key: home.Key(server.Name), fingerprint: server.Fingerprint(), place: home.Place()}
}

// openSnapshot is a snapshot with its pinned secrets decrypted.
type openSnapshot struct {
	snapshot *model.Snapshot
	versions map[string]string
}

// Admit returns the task that a token opens. It answers from memory, which is as new as the last Sync.
func (s *Service) Admit(ctx context.Context, token string) (*Live, error) {
	id, _, _ := strings.Cut(strings.TrimPrefix(token, tokenPrefix), "_")
	if !IsToken(token) || !store.IsID(id) {
		return nil, errBadToken
	}
	if s.store.Staleness() > maxStaleness {
		return nil, store.ErrUnavailable
	}
	hash := access.HashToken(token)
	live, err := s.live.Get(ctx, hash, func(ctx context.Context) (*Live, error) { return s.open(ctx, id, hash) }, store.TaskTopic(id))
	if err != nil {
		return nil, asBadToken(err)
	}
	if !time.Now().Before(live.Task.ExpiresAt) {
		return nil, errBadToken
	}
	// The task may come from another replica, under a grant that this one has not heard of yet.
	if s.requireMayLaunch(ctx, &live.Task) != nil {
		if err := s.store.Sync(ctx); err != nil {
			return nil, err
		}
		if err := s.requireMayLaunch(ctx, &live.Task); err != nil {
			return nil, err
		}
	}
	return live, nil
}

// requireMayLaunch fails unless the task's user may still launch where it runs.
func (s *Service) requireMayLaunch(ctx context.Context, task *model.Task) error {
	member, err := s.access.Member(ctx, task.User)
	if err == nil && (member.User.ID != task.UserID || !member.Can(model.CreateTasks, task.Place())) {
		return errBadToken
	}
	return asBadToken(err)
}

// admitNow is Admit with every acknowledged change taken into account. id is the task's own, or "self".
func (s *Service) admitNow(ctx context.Context, token, id string) (*Live, error) {
	if err := s.store.Sync(ctx); err != nil {
		return nil, err
	}
	live, err := s.Admit(ctx, token)
	if err == nil && id != "self" && id != live.Task.ID {
		return nil, model.Errorf(model.KindForbidden, "forbidden", "A task token opens only its own task.")
	}
	return live, err
}

func asBadToken(err error) error {
	if model.IsKind(err, model.KindNotFound) {
		return errBadToken
	}
	return err
}

func (s *Service) open(ctx context.Context, id, hash string) (*Live, error) {
	task, err := s.store.Task(ctx, id)
	if err != nil {
		return nil, err
	}
	known := subtle.ConstantTimeCompare([]byte(task.TokenHash), []byte(hash)) == 1
	if !known {
		if known, err = s.store.HasTaskToken(ctx, id, hash); err != nil {
			return nil, err
		}
	}
	if !known || task.Status != model.Active {
		return nil, errBadToken
	}
	opened, err := s.opened.Get(ctx, task.SnapshotDigest, func(ctx context.Context) (*openSnapshot, error) { return s.openSnapshot(ctx, task.SnapshotDigest) })
	if err != nil {
		return nil, err
	}
	return &Live{Task: *task, Snapshot: opened.snapshot, SessionKey: s.store.Derive("session/" + id), opened: opened}, nil
}

func (s *Service) openSnapshot(ctx context.Context, digest string) (*openSnapshot, error) {
	snapshot, err := s.store.Snapshot(ctx, digest)
	if err != nil {
		return nil, err
	}
	var pins []model.SecretPin
	for pin := range snapshot.Pins() {
		pins = append(pins, pin)
	}
	opened := &openSnapshot{snapshot: snapshot}
	if opened.versions, err = s.store.SecretValues(ctx, pins); err != nil {
		return nil, err
	}
	return opened, nil
}
