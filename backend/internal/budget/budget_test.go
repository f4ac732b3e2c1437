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

func take(t *testing.T, b *Budget, size int, holders ...string) *Loan {
	t.Helper()
	loan := b.Loan(size, holders...)
	require.True(t, loan.TryGrow(size))
	return loan
}

// queue starts to grow a loan, and returns once that has ended or is waiting.
func queue(ctx context.Context, loan *Loan, size int) <-chan error {
	done := make(chan error, 1)
	go func() { done <- loan.Grow(ctx, size) }()
	synctest.Wait()
	return done
}

func TestAHolderGetsOnlyItsShare(t *testing.T) {
	b := New(Config{Size: 100, Shares: []int{60, 40}})
	take(t, b, 40, "ann", "one")
	assert.False(t, b.Loan(1, "ann", "one").TryGrow(1))
	take(t, b, 20, "ann", "two")
	assert.False(t, b.Loan(1, "ann", "three").TryGrow(1))
	take(t, b, 40, "bob", "four")
	assert.False(t, b.Loan(1, "cy", "five").TryGrow(1))
}

func TestALoanLargerThanAShareGoesAlone(t *testing.T) {
	b := New(Config{Size: 100, Shares: []int{10}})
	first := take(t, b, 30, "ann")
	assert.False(t, b.Loan(30, "ann").TryGrow(1))
	first.Release()
	take(t, b, 30, "ann")
}

func TestAWaitIsBoundedAndHoldsUpNoSmallerLoan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Config{Size: 100, Wait: time.Minute})
		take(t, b, 70)
		ctx, cancel := context.WithCancel(t.Context())
		cancelled, patient := queue(ctx, b.Loan(50), 50), queue(t.Context(), b.Loan(50), 50)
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
		loan := take(t, b, 100, "ann")
		ann, bob := queue(t.Context(), b.Loan(40, "ann"), 40), queue(t.Context(), b.Loan(40, "bob"), 40)
		loan.Shrink(50)
		assert.NoError(t, <-bob)
		assert.ErrorIs(t, <-ann, ErrFull)
	})
}

func TestOnlyAStalledLoanThatIsInTheWayIsEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Config{Size: 100, Shares: []int{60}, Wait: time.Minute, Stall: 10 * time.Second})
		stalled, moving, aside := take(t, b, 25, "ann"), take(t, b, 35, "ann"), take(t, b, 10, "bob")
		for _, loan := range []*Loan{stalled, moving, aside} {
			loan.OnStall(loan.Release)
		}
		time.Sleep(time.Hour)
		require.Equal(t, 70, b.Used(), "nobody was waiting")

		moving.Progress()
		assert.NoError(t, b.Loan(20, "ann").Grow(t.Context(), 20))
		assert.Equal(t, 35+10+20, b.Used())
	})
}

func TestLoansThatGrowInStepsAllFinishWithinTheShares(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		config := Config{Size: 100, Shares: []int{70, 50}, Wait: time.Hour}
		name := rapid.SampledFrom([]string{"a", "b", "c"})
		b := New(config)
		var loans []*Loan
		for range rapid.IntRange(1, 20).Draw(r, "loans") {
			loans = append(loans, b.Loan(rapid.IntRange(1, 50).Draw(r, "limit"), name.Draw(r, "user"), name.Draw(r, "server")))
		}
		step := rapid.IntRange(1, 20).Draw(r, "step")
		synctest.Test(t, func(t *testing.T) {
			var all sync.WaitGroup
			for _, loan := range loans {
				all.Go(func() {
					defer loan.Release()
					for size := 0; size < loan.limit; time.Sleep(time.Second) {
						size = min(size+step, loan.limit)
						assert.NoError(t, loan.Grow(t.Context(), size))
						b.mu.Lock()
						assert.LessOrEqual(t, b.used, config.Size)
						for kind, holder := range loan.holders {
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

func TestSmallLoansThatOverlapDoNotKeepOutALargeOne(t *testing.T) {
	for _, busy := range []string{"ann", "bob"} {
		synctest.Test(t, func(t *testing.T) {
			b := New(Config{Size: 80 * mib, Shares: []int{32 * mib}, Wait: time.Minute, Overdue: time.Second})
			first, second := take(t, b, 10*mib, busy), take(t, b, 10*mib, busy)
			granted := make(chan error)
			go func() { granted <- b.Loan(0, "ann").Grow(t.Context(), 64*mib) }()
			time.Sleep(2 * time.Second)
			assert.False(t, b.Loan(0, busy).TryGrow(10*mib))
			take(t, b, 10*mib, "cy").Release()
			first.Release()
			second.Release()
			assert.NoError(t, <-granted)
		})
	}
}
