package store

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryKindOfQueryReportsAnOutageAsOne(t *testing.T) {
	db, err := connect(t.Context(), Options{SQLitePath: filepath.Join(t.TempDir(), "loadout.db")})
	require.NoError(t, err)
	defer db.close()
	late, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()

	_, err = all[taskRow](db.reader.WithContext(late))
	assert.ErrorIs(t, err, errTimeout)
	_, err = scan[int]("count", db.reader.WithContext(late).Raw("SELECT 1"))
	assert.ErrorIs(t, err, errTimeout)
}
