package access

import (
	"context"
	"crypto/rand"
	"strings"

	"golang.org/x/sync/semaphore"

	"loadout/internal/model"
	"loadout/internal/store"
)

// Service manages users, credentials, teams, roles, grants and the audit log.
type Service struct {
	store       *store.Store
	policies    *store.Cache[struct{}, *policy]
	holders     *store.Cache[string, *holder]
	credentials *store.Cache[string, ownedCredential]
	identities  *store.Cache[struct{}, identitiesByIssuer]
	passwords   *passwordHasher
	throttle    *throttle
	// sweeping lets one caller sweep while the others wait.
	sweeping *semaphore.Weighted
}

// New returns the service.
func New(data *store.Store) *Service {
	const cached = 16384
	return &Service{
		store:       data,
		policies:    store.NewCache[struct{}, *policy](1),
		holders:     store.NewWeightedCache[string](data.CachePool(), (*holder).weight),
		credentials: store.NewCache[string, ownedCredential](cached),
		identities:  store.NewCache[struct{}, identitiesByIssuer](1),
		passwords:   newPasswordHasher(),
		throttle:    newThrottle(),
		sweeping:    semaphore.NewWeighted(1),
	}
}

// ErrBadCredential refuses a credential that stands for nobody.
var ErrBadCredential = model.Errorf(model.KindUnauthenticated, "unauthenticated",
	`Sign in, or send a valid API token as "Authorization: Bearer TOKEN". `+
		`This credential is missing, expired or revoked.`)

// Sync makes every change that has been acknowledged, by any replica, count for what the caller does next.
func (s *Service) Sync(ctx context.Context) error { return s.store.Sync(ctx) }

// Authenticate returns the caller that an API token or a sign-in cookie stands for.
func (s *Service) Authenticate(ctx context.Context, secret string, request Request) (*Caller, error) {
	if secret == "" {
		return nil, ErrBadCredential
	}
	if err := s.Sync(ctx); err != nil {
		return nil, err
	}
	return s.caller(ctx, s.store.Reader, HashToken(secret), request)
}

// AuthenticateCached is Authenticate from memory, which may be a moment behind other replicas. It is for a use case
// that checks the caller's topics itself before it answers. Only a refusal is checked here.
func (s *Service) AuthenticateCached(ctx context.Context, secret string, request Request) (*Caller, error) {
	if caller, err := s.caller(ctx, s.store.Reader, HashToken(secret), request); err == nil {
		return caller, nil
	}
	return s.Authenticate(ctx, secret, request)
}

// Refresh returns the caller as the latest known grants have them.
func (s *Service) Refresh(ctx context.Context, caller *Caller) (*Caller, error) {
	return s.caller(ctx, caller.Data, caller.credential.Hash, caller.Request)
}

func (s *Service) caller(ctx context.Context, data store.Reader, hash string, request Request) (*Caller, error) {
	load := func(ctx context.Context, data store.Reader) (ownedCredential, error) {
		return loadCredential(ctx, data, hash)
	}
	credential, err := s.credentials.Get(ctx, data, hash, load, store.TokenTopic(hash))
	var member Member
	if err == nil {
		member, err = s.Member(ctx, data, credential.email)
	}
	switch {
	case model.IsKind(err, model.KindNotFound):
		return nil, ErrBadCredential
	case err != nil:
		return nil, err
	case member.User.ID != credential.UserID || member.User.IsDisabled() || !model.Now().Before(credential.ExpiresAt):
		return nil, ErrBadCredential
	case member.User.IsSuspended() && !credential.Session:
		return nil, errSuspended(member.User)
	case member.User.IsSuspended() && !member.holder.isGlobalAdmin():
		return nil, ErrBadCredential // The sign-in is by the password of someone who was one.
	}
	if member = member.narrowed(credential.Permissions); credential.Kind == model.LoginToken {
		member = member.unconfirmed()
	}
	return &Caller{Member: member, Data: data, Request: request, credential: credential.Credential}, nil
}

// ownedCredential is a credential with its owner's email, which never changes.
type ownedCredential struct {
	*store.Credential
	email string
}

func loadCredential(ctx context.Context, data store.Reader, hash string) (ownedCredential, error) {
	credential, err := data.CredentialByHash(ctx, hash)
	if err != nil {
		return ownedCredential{}, err
	}
	if credential == nil {
		return ownedCredential{}, ErrBadCredential
	}
	owner, err := data.Account(ctx, credential.UserID)
	if err != nil {
		return ownedCredential{}, err
	}
	return ownedCredential{credential, owner.Email}, nil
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
