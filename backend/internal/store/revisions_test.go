package store

import (
	"encoding/json"
	"slices"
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

// fakeLog is a revision log that can be read as the database would, and put back in time.
type fakeLog struct {
	entries []revisionRow
	nonce   int64
}

func newFakeLog() *fakeLog { return &fakeLog{entries: []revisionRow{{}}} }

func (l *fakeLog) commit(topics ...Topic) {
	l.nonce++
	l.entries = append(l.entries, revisionRow{entryID{int64(len(l.entries)), l.nonce}, topics})
}

// read runs the query now, and returns the means to take in its answer.
func (l *fakeLog) read(known *revisions, limit int) (apply func() bool) {
	from := known.currentBookmark()
	entries := l.entries[min(int(from.last.Revision), len(l.entries)):]
	if !from.found {
		limit = 1
	}
	entries = slices.Clone(entries[max(len(entries)-limit, 0):])
	return func() bool { return known.apply(from, entries, time.Time{}) }
}

func (l *fakeLog) sync(known *revisions, limit int) {
	for !l.read(known, limit)() {
		continue
	}
}

// state names the last write of a topic.
func (l *fakeLog) state(topic Topic) int64 {
	for _, entry := range slices.Backward(l.entries) {
		if slices.Contains(entry.Topics, topic) {
			return entry.Nonce
		}
	}
	return 0
}

func TestNoChangeIsEverTakenForNone(t *testing.T) {
	topics, many := []Topic{"a", "b", "c"}, flood()
	type cached struct {
		topic       Topic
		asOf, state int64
	}
	rapid.Check(t, func(t *rapid.T) {
		var (
			known    revisions
			log      = newFakeLog()
			values   []cached
			inFlight []func() bool
			// Only upsets may make a value that has not changed count as stale.
			upsets = rapid.Bool().Draw(t, "upsets")
			limit  = 1000
		)
		log.sync(&known, limit)
		actions := map[string]func(*rapid.T){
			"commit": func(t *rapid.T) { log.commit(rapid.SliceOfN(rapid.SampledFrom(topics), 0, 2).Draw(t, "topics")...) },
			"load": func(t *rapid.T) {
				log.sync(&known, limit)
				topic := rapid.SampledFrom(topics).Draw(t, "topic")
				values = append(values, cached{topic, known.head, log.state(topic)})
			},
			"begin a reading": func(*rapid.T) { inFlight = append(inFlight, log.read(&known, limit)) },
			"end a reading": func(t *rapid.T) {
				if len(inFlight) > 0 {
					i := rapid.IntRange(0, len(inFlight)-1).Draw(t, "reading")
					inFlight[i]()
					inFlight = slices.Delete(inFlight, i, i+1)
				}
			},
			"check": func(t *rapid.T) {
				log.sync(&known, limit)
				for _, value := range values {
					_, unchanged := known.unchanged(value.asOf, []Topic{value.topic})
					if truth := log.state(value.topic) == value.state; unchanged || !upsets {
						require.Equal(t, truth, unchanged, "%+v", value)
					}
				}
			},
		}
		if upsets {
			limit = 3
			actions["go back"] = func(t *rapid.T) {
				log.entries = log.entries[:rapid.IntRange(1, len(log.entries)).Draw(t, "kept")]
			}
			actions["flood"] = func(t *rapid.T) {
				if rapid.IntRange(0, 9).Draw(t, "seldom") == 5 {
					log.commit(many...)
				}
			}
		}
		t.Repeat(actions)
	})
}

func TestMemoryOfTopicsIsBoundedAndAnEntryInUseOutlivesIt(t *testing.T) {
	s := &Store{}
	s.Reader = Reader{store: s}
	cache := NewCache[string, string](2)
	log := newFakeLog()
	log.sync(&s.revisions, 1)
	cache.Put("used", "", s.Revision())
	cache.Put("idle", "", s.Revision())
	for range 4 {
		log.commit(flood()...)
		log.sync(&s.revisions, 2)
		assert.NotNil(t, cache.current(s.Reader, "used", []Topic{"a"}))
	}
	assert.Nil(t, cache.current(s.Reader, "idle", []Topic{"a"}))
	assert.LessOrEqual(t, len(s.revisions.newer)+len(s.revisions.older), 2*topicsPerGeneration)
}

// floodedRow is a row of the log whose entry fills a generation.
type floodedRow struct {
	cursor
	revision int64
}

func (r floodedRow) Scan(into ...any) (err error) {
	*into[0].(*int64) = r.revision
	*into[2].(*[]byte), err = json.Marshal(flood())
	return err
}

func TestAReadingHoldsNoMoreOfTheLogThanCanBeRemembered(t *testing.T) {
	s := &Store{}
	newFakeLog().sync(&s.revisions, 1)
	before, reading := s.Revision(), s.newReading()
	for revision := int64(20); revision >= 0; revision-- {
		require.NoError(t, reading.scan(floodedRow{revision: revision}))
	}
	assert.Len(t, reading.entries, 3)
	require.True(t, reading.applyTo(&s.revisions))
	assert.False(t, s.Unchanged(before, "a"))
	assert.EqualValues(t, 20, s.LogRevision())
}
