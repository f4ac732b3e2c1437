package budget

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mib = 1 << 20

// eagerCache holds all that it may.
type eagerCache struct{ limit int }

func (c *eagerCache) Used() int          { return c.limit }
func (c *eagerCache) Limit() int         { return c.limit }
func (c *eagerCache) SetLimit(bytes int) { c.limit = bytes }

func inPool(pool *Pool) *Budget {
	return New(Config{Size: Ceiling, Shares: []int{Ceiling}, Wait: time.Minute, Stall: time.Second, Pool: pool})
}

// fill takes all that a user can get, a mebibyte at a time, and returns how many that is.
func fill(b *Budget, user string) (taken int) {
	for b.Loan(mib, user).TryGrow(mib) {
		taken++
	}
	return taken
}

func TestAPoolRefusesThoseWhoHoldMostFirst(t *testing.T) {
	pool := new(Pool)
	streams, drafts := inPool(pool), inPool(pool)
	assert.Equal(t, 256, fill(streams, "ann"))
	assert.Equal(t, 28, fill(drafts, "bob"))
	assert.Equal(t, 3, fill(streams, "cy"))
	assert.Equal(t, 1, fill(drafts, "dee"))
	assert.Equal(t, Ceiling, streams.Used()+drafts.Used())
	assert.Equal(t, 1, fill(streams, "eve"), "a modest request always fits")
}

func TestCachesGiveWayDownToTheirFloorAndGrowAgain(t *testing.T) {
	pool, cache := new(Pool), &eagerCache{128 * mib}
	pool.AddCache(cache, CacheFloor)
	loan := inPool(pool).Loan(0, "ann")
	for _, step := range []struct{ lent, cached int }{{0, 128}, {100, 116}, {150, 66}, {190, 64}} {
		require.True(t, loan.TryGrow(step.lent*mib), step)
		pool.balance()
		assert.Equal(t, step.cached*mib, cache.Used())
	}
	loan.Release()
	pool.balance()
	assert.Equal(t, 128*mib, cache.Used())
}

func TestWhatStallsInOneBudgetMakesRoomInAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := new(Pool)
		replies, drafts := inPool(pool), inPool(pool)
		unread := take(t, replies, 250*mib, "ann")
		unread.OnStall(unread.Release)
		time.Sleep(time.Hour)
		pool.balance()
		require.Positive(t, replies.Used(), "nobody needs its room")

		granted := make(chan error)
		go func() { granted <- drafts.Loan(0, "bob").Grow(t.Context(), 64*mib) }()
		synctest.Wait()
		pool.balance()
		assert.Equal(t, 34*mib, pool.Shortage())
		pool.balance()
		assert.NoError(t, <-granted)
		assert.Zero(t, pool.Shortage())
	})
}
