package api

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/apijson"
	"loadout/internal/model"
	"loadout/internal/store"
)

func TestATaskIsWrittenAsIfItsSnapshotWereEncodedAgain(t *testing.T) {
	t.Parallel()
	full := new(model.Task)
	fill(reflect.ValueOf(full).Elem())
	full.Snapshot.Digest = ""
	sparse := &model.Task{Snapshot: &model.Snapshot{Servers: []model.ResolvedServer{{Ref: "<a&b>\u2028"}}}}
	for _, task := range []*model.Task{full, sparse} {
		require.NoError(t, store.Freeze(task.Snapshot))
		var written bytes.Buffer
		require.NoError(t, encode(&written, task))
		want, err := json.Marshal(task, apijson.Options)
		require.NoError(t, err)
		assert.Equal(t, string(want), written.String())
	}
}
