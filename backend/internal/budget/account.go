package budget

import (
	"context"
	"fmt"
	"sync"
)

// FreeBytes is the most that work may take without a claim. Limiting how many requests run at once bounds that.
const FreeBytes = 128 << 10

// Account pays for one request's work, whose size only the code deep inside it comes to know.
//
// That code calls Claim, which never waits: it may hold a lock, or memory that nobody has paid for. Where there is no
// room it returns a ShortageError. The account's owner then calls Await, with nothing held, and starts the work again.
type Account struct {
	budget *Budget

	mu     sync.Mutex
	holder string
	// loan is nil until the first claim.
	loan   *Loan
	closed bool
}

// ShortageError says that there was no room for some bytes.
type ShortageError struct{ Bytes int }

func (e ShortageError) Error() string { return fmt.Sprintf("there is no room for %d bytes", e.Bytes) }

type accountKey struct{}

// Open returns an account, and a context whose claims go to it. The budget must have one kind of holder.
func (b *Budget) Open(ctx context.Context, holder string) (context.Context, *Account) {
	account := &Account{budget: b, holder: holder}
	return context.WithValue(ctx, accountKey{}, account), account
}

// Claim says that the context's work is about to take size bytes in all. Without an account it always succeeds.
func Claim(ctx context.Context, size int) error {
	if size <= FreeBytes {
		return nil
	}
	account, ok := ctx.Value(accountKey{}).(*Account)
	if !ok {
		return nil
	}
	account.mu.Lock()
	defer account.mu.Unlock()
	if account.closed || !account.ownLoan().TryGrow(account.capped(size)) {
		return ShortageError{size}
	}
	return nil
}

// ChargeTo names the holder of the context's account, for work that learns whose it is before its first claim.
func ChargeTo(ctx context.Context, holder string) {
	if account, ok := ctx.Value(accountKey{}).(*Account); ok {
		account.mu.Lock()
		defer account.mu.Unlock()
		account.holder = holder
	}
}

// capped counts a claim as two shares at most, so that it need not wait for the budget to be empty.
func (a *Account) capped(size int) int { return min(size, 2*a.budget.config.Shares[0]) }

func (a *Account) ownLoan() *Loan {
	if a.loan == nil {
		a.loan = a.budget.Loan(0, a.holder)
	}
	return a.loan
}

// Loan returns what holds the account's claims.
func (a *Account) Loan() *Loan {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.ownLoan()
}

// Await gives back what the account has, so that two which both need more cannot deadlock, and waits for size bytes.
func (a *Account) Await(ctx context.Context, size int) error {
	loan := a.Loan()
	loan.Shrink(0)
	return loan.Grow(ctx, a.capped(size))
}

// Close gives back everything. A goroutine that outlives the work can claim no more.
func (a *Account) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed = true
	a.loan.Release()
}
