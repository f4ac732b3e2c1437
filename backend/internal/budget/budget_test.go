package budget

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"
)

func take(t *testing.T, b *Budget, size int, holders ...string) *Lease {
	t.Helper()
	lease := b.Lease(size, holders...)
	require.True(t, lease.TryGrow(size))
	return lease
}

// queue starts to grow a lease, and returns once that has ended or is waiting.
func queue(ctx context.Context, lease *Lease, size int) <-chan error {
	done := make(chan error, 1)
	go func() { done <- lease.Grow(ctx, size) }()
	synctest.Wait()
	return done
}

func TestAHolderGetsOnlyItsShare(t *testing.T) {
	b := New(Config{Size: 100, Shares: []int{60, 40}})
	take(t, b, 40, "ann", "one")
	assert.False(t, b.Lease(1, "ann", "one").TryGrow(1))
	take(t, b, 20, "ann", "two")
	assert.False(t, b.Lease(1, "ann", "three").TryGrow(1))
	take(t, b, 40, "bob", "four")
	assert.False(t, b.Lease(1, "cy", "five").TryGrow(1))
}

func TestALeaseLargerThanAShareGoesAlone(t *testing.T) {
	b := New(Config{Size: 100, Shares: []int{10}})
	first := take(t, b, 30, "ann")
	assert.False(t, b.Lease(30, "ann").TryGrow(1))
	first.Release()
	take(t, b, 30, "ann")
}

func TestAWaitIsBoundedAndHoldsUpNoSmallerLease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Config{Size: 100, Wait: time.Minute})
		take(t, b, 70)
		ctx, cancel := context.WithCancel(t.Context())
		cancelled, patient := queue(ctx, b.Lease(50), 50), queue(t.Context(), b.Lease(50), 50)
		take(t, b, 5)
		cancel()
		assert.ErrorIs(t, <-cancelled, context.Canceled)
		assert.ErrorIs(t, <-patient, ErrFull)
		assert.Equal(t, 75, b.Used())
		assert.Empty(t, b.waiting)
	})
}

func TestTheHolderWithLeastGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Config{Size: 100, Shares: []int{100}, Wait: time.Minute})
		lease := take(t, b, 100, "ann")
		ann, bob := queue(t.Context(), b.Lease(40, "ann"), 40), queue(t.Context(), b.Lease(40, "bob"), 40)
		lease.Shrink(50)
		assert.NoError(t, <-bob)
		assert.ErrorIs(t, <-ann, ErrFull)
	})
}

func TestOnlyAStalledLeaseThatIsInTheWayIsEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Config{Size: 100, Shares: []int{60}, Wait: time.Minute, Stall: 10 * time.Second})
		stalled, moving, aside := take(t, b, 25, "ann"), take(t, b, 35, "ann"), take(t, b, 10, "bob")
		for _, lease := range []*Lease{stalled, moving, aside} {
			lease.OnStall(lease.Release)
		}
		time.Sleep(time.Hour)
		require.Equal(t, 70, b.Used(), "nobody was waiting")

		moving.Progress()
		assert.NoError(t, b.Lease(20, "ann").Grow(t.Context(), 20))
		assert.Equal(t, 35+10+20, b.Used())
	})
}

func TestLeasesThatGrowInStepsAllFinishWithinTheShares(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		config := Config{Size: 100, Shares: []int{70, 50}, Wait: time.Hour}
		name := rapid.SampledFrom([]string{"a", "b", "c"})
		b := New(config)
		var leases []*Lease
		for range rapid.IntRange(1, 20).Draw(r, "leases") {
			leases = append(leases, b.Lease(rapid.IntRange(1, 50).Draw(r, "limit"), name.Draw(r, "user"), name.Draw(r, "server")))
		}
		step := rapid.IntRange(1, 20).Draw(r, "step")
		synctest.Test(t, func(t *testing.T) {
			var all sync.WaitGroup
			for _, lease := range leases {
				all.Go(func() {
					defer lease.Release()
					for size := 0; size < lease.limit; time.Sleep(time.Second) {
						size = min(size+step, lease.limit)
						assert.NoError(t, lease.Grow(t.Context(), size))
						b.mu.Lock()
						assert.LessOrEqual(t, b.used, config.Size)
						for kind, holder := range lease.holders {
							assert.LessOrEqual(t, b.held[kind][holder], config.Shares[kind])
						}
						b.mu.Unlock()
					}
				})
			}
			all.Wait()
		})
		assert.Zero(r, b.Used())
		assert.Empty(r, b.held[0])
	})
}

func TestSmallLeasesThatOverlapDoNotKeepOutALargeOne(t *testing.T) {
	for _, busy := range []string{"ann", "bob"} {
		synctest.Test(t, func(t *testing.T) {
			b := New(Config{Size: 80 * mib, Shares: []int{32 * mib}, Wait: time.Minute, Overdue: time.Second})
			first, second := take(t, b, 10*mib, busy), take(t, b, 10*mib, busy)
			granted := make(chan error)
			go func() { granted <- b.Lease(0, "ann").Grow(t.Context(), 64*mib) }()
			time.Sleep(2 * time.Second)
			assert.False(t, b.Lease(0, busy).TryGrow(10*mib))
			take(t, b, 10*mib, "cy").Release()
			first.Release()
			second.Release()
			assert.NoError(t, <-granted)
		})
	}
}
