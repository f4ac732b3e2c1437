package store

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "loadout/internal/rapidseed"
)

// flood returns enough topics to fill a generation.
func flood() []Topic {
	topics := make([]Topic, topicsPerGeneration)
	for i := range topics {
		topics[i] = TaskTopic(strconv.Itoa(i))
	}
	return topics
}

func TestNoChangeIsEverTakenForNone(t *testing.T) {
	topics, many := []Topic{"a", "b", "c"}, flood()
	rapid.Check(t, func(t *rapid.T) {
		var (
			known    revisions
			lastSeen = map[Topic]int64{}
			complete = true
		)
		for revision := range int64(rapid.IntRange(1, 8).Draw(t, "commits")) {
			entry := revisionRow{revision + 1, rapid.SliceOfN(rapid.SampledFrom(topics), 0, 2).Draw(t, "topics")}
			for _, topic := range entry.Topics {
				lastSeen[topic] = entry.Revision
			}
			switch rapid.IntRange(0, 5).Draw(t, "fate") {
			case 0:
				complete = false // It was trimmed before this process read it.
				continue
			case 1:
				complete, entry.Topics = false, append(entry.Topics, many...)
			}
			known.apply([]revisionRow{entry, entry}, time.Time{})

			for since := range entry.Revision + 1 {
				for _, topic := range topics {
					_, unchanged := known.unchanged(since, []Topic{topic})
					if truth := lastSeen[topic] <= since; complete || unchanged {
						require.Equal(t, truth, unchanged, "%s since %d", topic, since)
					}
				}
			}
		}
	})
}

func TestMemoryOfTopicsIsBoundedAndAnEntryInUseOutlivesIt(t *testing.T) {
	s := &Store{}
	s.Reader = Reader{store: s}
	cache := NewCache[string, string](2)
	cache.Put("used", "", 0)
	cache.Put("idle", "", 0)
	for revision := range int64(4) {
		s.revisions.apply([]revisionRow{{revision + 1, flood()}}, time.Time{})
		assert.NotNil(t, cache.current(s.Reader, "used", []Topic{"a"}))
	}
	assert.Nil(t, cache.current(s.Reader, "idle", []Topic{"a"}))
	assert.LessOrEqual(t, len(s.revisions.newer)+len(s.revisions.older), 2*topicsPerGeneration)
}
