package store

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/keyring"
	"loadout/internal/model"
)

func TestWritingCallsAgainCountsThemOnce(t *testing.T) {
	keys := func(bool) (*keyring.Keyring, error) { return keyring.Parse(keyring.Generate()) }
	s, err := Open(t.Context(), Options{SQLitePath: filepath.Join(t.TempDir(), "loadout.db"), Keys: keys})
	require.NoError(t, err)
	defer s.Close()

	rows := NewCallRows([]LoggedCall{{model.Call{TaskID: "task", Time: model.Now(), Outcome: model.CallOK}, "server"}})
	for range 2 {
		require.NoError(t, s.LogCalls(t.Context(), rows))
	}
	calls, err := s.Calls(t.Context(), "task", model.PageQuery{})
	require.NoError(t, err)
	assert.Len(t, calls.Items, 1)
	stats, err := s.CallStats(t.Context(), "server", time.Hour)
	require.NoError(t, err)
	total := 0
	for _, bucket := range stats.Buckets {
		total += bucket.Calls
	}
	assert.Equal(t, 1, total)
}
