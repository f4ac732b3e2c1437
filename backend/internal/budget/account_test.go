package budget_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/budget"
)

func TestAClaimNeverWaitsAndItsOwnerDoes(t *testing.T) {
	const mib = 1 << 20
	b := budget.New(budget.Config{Size: 10 * mib, Shares: []int{4 * mib}, Wait: time.Minute})
	first, firstAccount := b.Open(t.Context(), "a")
	second, secondAccount := b.Open(t.Context(), "a task")
	other, _ := b.Open(t.Context(), "b")
	budget.ChargeTo(second, "a")

	require.NoError(t, budget.Claim(first, 3*mib))
	require.NoError(t, budget.Claim(second, mib))
	assert.Equal(t, budget.ShortageError{Bytes: 2 * mib}, budget.Claim(second, 2*mib))
	assert.NoError(t, budget.Claim(other, 4*mib), "another holder has a share of their own")
	assert.NoError(t, budget.Claim(t.Context(), 100*mib), "no account")

	go firstAccount.Close()
	require.NoError(t, secondAccount.Await(t.Context(), 2*mib))
	assert.NoError(t, budget.Claim(second, 2*mib))
	assert.Error(t, budget.Claim(first, mib), "it is closed")
	assert.Equal(t, 6*mib, b.Used())
}
