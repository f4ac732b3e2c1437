// Package access knows who a caller is and what they may do, and is the gate for every change.
//
// Every operation takes an explicit Caller. Reads ask it for a permission. Changes go through
// Service.Change, which authorizes, opens the transaction and writes the audit events, and which
// commits nothing that was not audited.
package access

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"loadout/internal/model"
	"loadout/internal/store"
)

// Service manages users, credentials, teams, roles, grants and the audit log.
type Service struct {
	store     *store.Store
	policies  *store.Cache[struct{}, *policy]
	members   *store.Cache[string, *Member]
	tokens    *store.Cache[string, heldToken]
	passwords *passwordHasher
	throttle  *throttle
}

// New returns the service.
func New(data *store.Store) *Service {
	const cached = 16384
	return &Service{
		store:     data,
		policies:  store.NewCache[struct{}, *policy](data, 1),
		members:   store.NewCache[string, *Member](data, cached),
		tokens:    store.NewCache[string, heldToken](data, cached),
		passwords: newPasswordHasher(),
		throttle:  newThrottle(),
	}
}

var errBadCredential = model.Errorf(model.KindUnauthenticated, "unauthenticated",
	"Sign in, or send a valid API token as \"Authorization: Bearer TOKEN\". This credential is missing, expired or revoked.")

// Sync makes every change that has been acknowledged, by any replica, count for what the caller does next.
func (s *Service) Sync(ctx context.Context) error { return s.store.Sync(ctx) }

// Authenticate returns the caller that an API token or a sign-in cookie stands for.
func (s *Service) Authenticate(ctx context.Context, secret string, request Request) (*Caller, error) {
	if secret == "" {
		return nil, errBadCredential
	}
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	return s.caller(ctx, HashToken(secret), request)
}

// Recall is Authenticate from memory, which may be a moment behind other replicas. It is for a use case that
// checks the revisions itself before it answers. Only a refusal is checked here.
func (s *Service) Recall(ctx context.Context, secret string, request Request) (*Caller, error) {
	if caller, err := s.caller(ctx, HashToken(secret), request); err == nil {
		return caller, nil
	}
	return s.Authenticate(ctx, secret, request)
}

// Refresh returns the caller as the latest known grants have them.
func (s *Service) Refresh(ctx context.Context, caller *Caller) (*Caller, error) {
	return s.caller(ctx, caller.token.Hash, caller.Request)
}

func (s *Service) caller(ctx context.Context, hash string, request Request) (*Caller, error) {
	held, err := s.tokens.Get(ctx, hash, func(ctx context.Context) (heldToken, error) { return s.loadCredential(ctx, hash) }, store.TokensTopic)
	var member *Member
	if err == nil {
		member, err = s.Member(ctx, held.email)
	}
	if err != nil && !model.IsKind(err, model.KindNotFound) {
		return nil, err
	}
	if err != nil || member.User.ID != held.UserID || member.User.IsDisabled() || !time.Now().Before(held.ExpiresAt) {
		return nil, errBadCredential
	}
	return &Caller{Member: member.narrowed(held.Permissions), Request: request, token: held.Token}, nil
}

// heldToken is a token with its owner's email, which never changes.
type heldToken struct {
	*model.Token
	email string
}

func (s *Service) loadCredential(ctx context.Context, hash string) (heldToken, error) {
	token, err := s.store.TokenByHash(ctx, hash)
	if err != nil || token == nil {
		return heldToken{}, cmp.Or[error](err, errBadCredential)
	}
	user, err := s.store.User(ctx, token.UserID)
	if err != nil {
		return heldToken{}, err
	}
	return heldToken{token, user.Email}, nil
}

// Member returns a user with all that they hold, or a not-found error. The email must be in its normal form.
func (s *Service) Member(ctx context.Context, email string) (*Member, error) {
	return s.members.Get(ctx, email, func(ctx context.Context) (*Member, error) {
		user, err := s.store.UserByEmail(ctx, email)
		if err != nil {
			return nil, err
		}
		if user == nil {
			return nil, model.NotFound("user", email)
		}
		grants, err := s.store.GrantsOfUser(ctx, user.Email)
		if err != nil {
			return nil, err
		}
		policy, err := s.policy(ctx)
		member := &Member{User: user, policy: policy, roles: map[model.Place][]string{}}
		for _, grant := range grants {
			member.roles[grant.Place] = append(member.roles[grant.Place], grant.Role)
		}
		return member, err
	}, store.AccessTopic, store.UserTopic(email))
}

// NewToken returns a random secret that starts with prefix, and the hash to store.
func NewToken(prefix string) (secret, hash string) {
	secret = prefix + rand.Text()
	return secret, HashToken(secret)
}

// BearerToken returns the token of an Authorization header, and whether the header has that scheme.
func BearerToken(header string) (token string, ok bool) {
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return "", false
	}
	return strings.TrimSpace(token), true
}

// HashToken returns what is stored of a token. Tokens are random, so a fast hash is enough.
func HashToken(secret string) string { return model.DigestBytes([]byte(secret)) }
