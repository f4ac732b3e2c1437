package model_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"loadout/internal/model"
)

func liveBytes() int {
	runtime.GC()
	runtime.GC() // Pools empty in two steps.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestSizeOfIsNearWhatTheCollectorFinds(t *testing.T) {
	before := liveBytes()
	flow := &model.Flow{}
	for i := range 20_000 {
		flow.Nodes = append(flow.Nodes, model.Node{
			ID: fmt.Sprint("step-", i), Refs: model.Refs{Required: []string{fmt.Sprint("server-", i)}},
			Transitions: map[string]string{fmt.Sprint("outcome-", i): fmt.Sprint("step-", i+1)},
		})
	}
	live := liveBytes() - before
	assert.InEpsilon(t, live, model.SizeOf(flow), 0.25)
}

func TestQuotedLenIsThatOfTheJSON(t *testing.T) {
	for character := range rune(0x3000) {
		encoded, err := json.Marshal(string(character))
		require.NoError(t, err)
		require.Len(t, encoded, model.QuotedLen(string(character))+len(`""`), "%U", character)
	}
}
