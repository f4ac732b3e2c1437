package access

import (
	"context"
	"fmt"

	"github.com/alexedwards/argon2id"
	"golang.org/x/sync/semaphore"
)

// passwordCost is OWASP's recommendation for argon2id. Each hash holds its own cost, so this can rise.
var passwordCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

const parallelHashes = 2

// passwordHasher bounds the memory that hashing takes, however many people sign in at once.
type passwordHasher struct{ slots *semaphore.Weighted }

func newPasswordHasher() *passwordHasher {
	return &passwordHasher{semaphore.NewWeighted(parallelHashes)}
}

// hash returns a PHC string, or "" for no password.
func (h *passwordHasher) hash(ctx context.Context, password string) (string, error) {
	if password == "" {
		return "", nil
	}
	if err := h.slots.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer h.slots.Release(1)
	return argon2id.CreateHash(password, passwordCost)
}

// matches takes as long for an empty hash as for a real one, so timing does not tell who has an account.
func (h *passwordHasher) matches(ctx context.Context, password, hash string) (bool, error) {
	if hash == "" {
		_, err := h.hash(ctx, "no such account")
		return false, err
	}
	if err := h.slots.Acquire(ctx, 1); err != nil {
		return false, err
	}
	defer h.slots.Release(1)
	ok, err := argon2id.ComparePasswordAndHash(password, hash)
	if err != nil {
		return false, fmt.Errorf("read a password hash: %w", err)
	}
	return ok, nil
}
