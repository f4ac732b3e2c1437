package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
)

// argonCost is stored with each hash, so it can rise without breaking old ones.
type argonCost struct{ memoryKiB, passes uint32 }

// currentCost is OWASP's recommendation for argon2id with one lane.
var currentCost = argonCost{memoryKiB: 19 * 1024, passes: 2}

const costFormat = "m=%d,t=%d,p=1"

// passwordHasher bounds the memory that hashing takes, however many people sign in at once.
type passwordHasher struct{ slots *semaphore.Weighted }

func newPasswordHasher() *passwordHasher { return &passwordHasher{semaphore.NewWeighted(2)} }

func (h *passwordHasher) derive(ctx context.Context, password string, salt []byte, cost argonCost) (string, error) {
	if err := h.slots.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer h.slots.Release(1)
	key := argon2.IDKey([]byte(password), salt, cost.passes, cost.memoryKiB, 1, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, cost.memoryKiB, cost.passes, encode(salt), encode(key)), nil
}

// hash returns a PHC string, or "" for no password.
func (h *passwordHasher) hash(ctx context.Context, password string) (string, error) {
	if password == "" {
		return "", nil
	}
	return h.derive(ctx, password, []byte(rand.Text()), currentCost)
}

// matches takes as long for an empty hash as for a real one, so timing does not tell who has an account.
func (h *passwordHasher) matches(ctx context.Context, password, hash string) (bool, error) {
	cost, salt := currentCost, []byte("no such account")
	if parts := strings.Split(hash, "$"); len(parts) == 6 {
		_, err := fmt.Sscanf(parts[3], costFormat, &cost.memoryKiB, &cost.passes)
		if err == nil {
			salt, err = base64.RawStdEncoding.DecodeString(parts[4])
		}
		if err != nil {
			return false, fmt.Errorf("read a password hash: %w", err)
		}
	}
	derived, err := h.derive(ctx, password, salt, cost)
	return err == nil && subtle.ConstantTimeCompare([]byte(derived), []byte(hash)) == 1, err
}
