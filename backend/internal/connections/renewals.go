package connections

import (
	"context"
	"errors"
	"math"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"loadout/internal/metrics"
	"loadout/internal/model"
	"loadout/internal/oauth"
	"loadout/internal/store"
)

const (
	// A provider that has failed is left alone for a pause, which doubles up to longestPause.
	// For calls that cannot do without it, it is at most urgentPause.
	firstPause   = 250 * time.Millisecond
	urgentPause  = 2 * time.Second
	longestPause = 30 * time.Second

	// longestWait is how long a call waits for a renewal, which goes on without it.
	longestWait = 45 * time.Second
	// stopWait is how long a replica that is stopping waits for a provider's answer, and for the database to take it.
	stopWait = 25 * time.Second

	maxInFlight = math.MaxInt64
)

var (
	errStopping = model.Errorf(model.KindUnavailable, "shutting_down",
		"This Loadout replica is shutting down. Try again.")
	errStillRenewing = model.Errorf(model.KindUnavailable, oauth.ProviderUnavailable,
		"The renewal of the access token is taking long. Try again shortly.")
)

// renewals is what a replica knows of tokens, and the renewals that it has under way.
type renewals struct {
	tokens  *store.Cache[string, *Token]
	clients *store.Cache[string, *clientTokens]
	metrics *metrics.Metrics

	flights  singleflight.Group
	failures *lru.Cache[string, failure]
	// inFlight has a unit for each refresh, from its request to a provider until its answer is safe.
	inFlight *semaphore.Weighted
	// ctx is that of all renewals, so that none ends with a caller who hangs up.
	ctx  context.Context
	stop context.CancelFunc
}

// failure is the last of a flight, with the pause that follows it.
type failure struct {
	err   error
	at    time.Time
	pause time.Duration
}

func newRenewals(data *store.Store, counts *metrics.Metrics) *renewals {
	r := &renewals{
		tokens:  store.NewWeightedCache[string](data.CachePool(), store.BySize[*Token]),
		clients: store.NewWeightedCache[string](data.CachePool(), (*clientTokens).weight),
		metrics: counts, inFlight: semaphore.NewWeighted(maxInFlight),
	}
	r.failures, _ = lru.New[string, failure](1024) // The size is positive.
	r.ctx, r.stop = context.WithCancel(context.Background())
	return r
}

// Close waits for the refreshes in flight, whose tokens would be lost, and lets no other begin.
func (s *Service) Close() {
	defer s.renewals.stop()
	ctx, cancel := context.WithTimeout(context.Background(), stopWait)
	defer cancel()
	if s.renewals.inFlight.Acquire(ctx, maxInFlight) != nil {
		s.log.Error("stopped in the middle of a refresh, so a connection's owner may have to connect again")
	}
}

// renewal is the token that follows another.
type renewal struct {
	token *Token
	// asked says that this replica has asked the provider for it.
	asked bool
}

// await returns the renewal of a token. It leaves a provider that has just failed alone.
func (r *renewals) await(ctx context.Context, of account, old *Token, mayAsk bool) (renewal, error) {
	flight := of.flight(old)
	refusal := r.recentFailure(flight, urgentPause)
	if mayAsk && refusal == nil {
		return r.join(ctx, flight, func(ctx context.Context) (renewal, error) {
			next, err := of.renew(ctx, old, true)
			if err != nil && !IsSignInRequired(err) {
				r.noteFailure(flight, err)
			}
			return next, err
		})
	}
	// Another replica may succeed all the same.
	next, err := r.join(ctx, "watch/"+flight, func(ctx context.Context) (renewal, error) {
		return of.renew(ctx, old, false)
	})
	if refusal != nil && errors.Is(err, ErrTokenRefused) {
		err = refusal
	}
	return next, err
}

// join waits for a flight, and starts it unless it is under way.
func (r *renewals) join(
	ctx context.Context, flight string, work func(context.Context) (renewal, error),
) (renewal, error) {
	select {
	case landed := <-r.flights.DoChan(flight, func() (any, error) { return work(r.ctx) }):
		return landed.Val.(renewal), landed.Err
	case <-ctx.Done():
		return renewal{}, context.Cause(ctx)
	case <-time.After(longestWait):
		return renewal{}, errStillRenewing
	}
}

// recentFailure returns the error of a flight until its pause, or one of at most some length, is over.
func (r *renewals) recentFailure(flight string, longest time.Duration) error {
	if last, ok := r.failures.Peek(flight); ok && time.Since(last.at) < min(last.pause, longest) {
		return last.err
	}
	return nil
}

func (r *renewals) noteFailure(flight string, err error) {
	last, _ := r.failures.Peek(flight)
	r.failures.Add(flight, failure{err, time.Now(), min(max(firstPause, 2*last.pause), longestPause)})
}

// count notes what a provider has answered.
func (r *renewals) count(err error) {
	switch code := oauth.CodeOf(err); {
	case err == nil:
		r.metrics.CountRefresh(metrics.Refreshed)
	case code == oauth.GrantRefused:
		r.metrics.CountRefresh(metrics.GrantRefused)
	case code == oauth.ClientRefused:
		r.metrics.CountRefresh(metrics.ClientRefused)
	default:
		r.metrics.CountRefresh(metrics.RefreshFailed)
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}
