package catalog

import (
	"slices"
	"sync"

	"loadout/internal/model"
)

// The most connection tests and beginnings of sign-ins that run at once on a replica.
const (
	maxTests        = 32
	maxTestsPerUser = 8
)

// testSlots holds the user of each connection test that is running.
type testSlots struct {
	mu    sync.Mutex
	users []string
}

func (t *testSlots) take(userID string) (release func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := len(slices.DeleteFunc(slices.Clone(t.users), func(id string) bool { return id != userID }))
	if len(t.users) >= maxTests || own >= maxTestsPerUser {
		return nil, model.Errorf(model.KindRateLimited, "rate_limited",
			"At most %d tests and sign-ins run at once, and %d for one user. Try again when one has finished.",
			maxTests, maxTestsPerUser)
	}
	t.users = append(t.users, userID)
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		at := slices.Index(t.users, userID)
		t.users = slices.Delete(t.users, at, at+1)
	}, nil
}
