package connections

import (
	"context"
	"errors"
	"sync"
	"time"

	"loadout/internal/model"
	"loadout/internal/store"
)

const (
	// claimLength is how long a replica that has died keeps others from a refresh. A live one prolongs its claim.
	claimLength  = 5 * time.Second
	claimRenewal = time.Second
	// claimGrace is how long a claim is watched after it has lapsed. If an outage of the database has made it lapse,
	// its holder is still there with new tokens, and sending the old ones again could end them all.
	claimGrace = 1500 * time.Millisecond

	// A replica that waits for another's refresh looks often at first, since most take a moment.
	firstPoll = 5 * time.Millisecond
	lastPoll  = 200 * time.Millisecond
)

// awaitClaim returns once nobody is refreshing a generation, with the claim that they have left behind, if any.
// It fails with store.ErrOvertaken if there is nothing to refresh any more.
func (a *signedIn) awaitClaim(ctx context.Context, of *store.Generation) (lapsed string, err error) {
	var lapseSeen, lastAnswer time.Time
	for poll := firstPoll; ; poll = min(2*poll, lastPoll) {
		current, err := a.store.Generation(ctx, a.id)
		switch {
		case err != nil:
			return "", err
		case current == nil || current.ID != of.ID || current.Connection.Status == model.ConnectionExpired:
			return "", store.ErrOvertaken
		case current.Claim == "":
			return "", nil
		case model.Now().Before(current.ClaimUntil):
			lapsed = ""
		case current.Claim != lapsed || time.Since(lastAnswer) > claimGrace: // Time in an outage does not count.
			lapsed, lapseSeen = current.Claim, time.Now()
		case time.Since(lapseSeen) >= claimGrace:
			return lapsed, nil
		}
		if lastAnswer = time.Now(); !sleep(ctx, poll) {
			return "", errStopping
		}
	}
}

// claim is this replica's right to send a generation's refresh token.
type claim struct {
	id string
	// release stops prolonging it, and gives it up unless new tokens have ended it.
	release func(isSpent bool)
}

// takeClaim fails with store.ErrOvertaken if another replica was faster.
func (a *signedIn) takeClaim(ctx context.Context, of *store.Generation, lapsed string) (*claim, error) {
	id, asked := store.NewID(), time.Now()
	if err := a.store.SwapClaim(ctx, of, lapsed, id, claimLength); err != nil {
		return nil, err
	}
	if time.Since(asked) >= claimLength {
		return nil, store.ErrOvertaken // This process was paused, and the token may have been spent meanwhile.
	}
	holding, letGo := context.WithCancel(ctx)
	var prolonging sync.WaitGroup
	prolonging.Go(func() {
		for sleep(holding, claimRenewal) {
			if errors.Is(a.store.SwapClaim(ctx, of, id, id, claimLength), store.ErrOvertaken) {
				return
			}
		}
	})
	return &claim{id, func(isSpent bool) {
		letGo()
		prolonging.Wait()
		if !isSpent {
			_ = a.store.SwapClaim(ctx, of, id, "", 0) // Or else it lapses.
		}
	}}, nil
}
